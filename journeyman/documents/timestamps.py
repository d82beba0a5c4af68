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


def day_of(written: str) -> datetime | None:
    """Read a date whose spelling has only one meaning, so not 03/04/2026."""
    written = re.sub(r"^(\d\d?)\.(\d\d?)\.(\d{4})$", r"\3-\2-\1", re.sub(r"(?<=\d)(?:st|nd|rd|th)\b", "", written))
    year_first = re.sub(r"^(\d{4})[-/.](\d\d?)[-/.](\d\d?)\b", lambda at: f"{at[1]}-{at[2]:0>2}-{at[3]:0>2}", written)
    return moment(year_first) or moment(f"{written} 00:00")
