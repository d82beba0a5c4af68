"""Reads the date and time in a mail header or a document's properties."""

import re
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime

from journeyman.documents.text import as_line


def moment(value: str) -> datetime | None:
    """Parse a date and time, or return None. One with no zone is taken as UTC."""
    value = re.sub(r"\b(?:GMT|UTC)(?=[+-]\d)", "", as_line(value[:100]))
    for read, text in (
        (datetime.fromisoformat, value),
        (parsedate_to_datetime, re.sub(r"( [+-]\d\d):(\d\d)", r"\1\2", value)),
    ):
        try:
            time = read(text)
        except (ValueError, OverflowError, IndexError):
            continue
        if 1971 <= time.year <= 2200:
            return time if time.tzinfo else time.replace(tzinfo=UTC)
    return None
