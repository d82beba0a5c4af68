"""How much one message or document may hold. The limits bound the time and memory that a stranger can make us spend."""

import re
from itertools import islice

from journeyman.outcomes import Refused

MAX_BYTES = 25 * 1024 * 1024
MAX_HEADER_BYTES = 256 * 1024
"""For the headers of a message and of all its parts together."""
MAX_FROM_CHARS = 4_000
MAX_RECIPIENTS = 1_000
MAX_PARTS = 250
MAX_NESTING = 20
MAX_BODY_CHARS = 1_000_000
MAX_BODY_LINES = 50_000
MAX_HTML_CHARS = 3_000_000
MAX_HTML_TAGS = 100_000
MAX_HTML_NESTING = 1_000
MAX_ENCLOSURES = 20
MAX_PAGES = 500
MAX_DRAWING_BYTES = 10 * 1024 * 1024
"""Of a PDF's pages, unpacked and without pictures."""
MAX_DRAWING_STEPS = 1_000_000
MAX_FONT_BYTES = 60 * 1024 * 1024
MAX_SCANNED_PAGES = 50
MAX_RTF_WORDS = 2_000_000
MAX_ARCHIVE_BYTES = 200 * 1024 * 1024
"""Of all the files in a ZIP archive, unpacked."""
MAX_ZIP_ENTRIES = 5_000
MAX_UNZIPPED_BYTES = 30 * 1024 * 1024
"""Of XML. Pictures are never unpacked."""
MAX_XML_TAGS = 1_000_000
MAX_CELLS = 100_000
MAX_GRID = 2_000_000
MAX_JSON_VALUES = 250_000
"""A value of two bytes takes a hundred once it is parsed, and a thousand once it is found at fault."""

_UP_TO_A_VALUE = re.compile(r'(?:[^",\[{]++|"(?:[^"\\]++|\\.)*+"?)*+[,\[{]?', re.S)


def has_too_many_values(json: str) -> bool:
    """Tell whether JSON has too many values, by counting commas and brackets without parsing it."""
    may_have = sum(map(json.count, ",[{")) > MAX_JSON_VALUES
    return may_have and any(islice(_UP_TO_A_VALUE.finditer(json), MAX_JSON_VALUES, None))


def within(amount: int, limit: int, unit: str) -> None:
    if amount > limit:
        raise Refused(
            "mail-limit",
            f"The message has more than {limit:,} {unit}.",
            "Send a smaller or simpler message, with links in place of large content.",
        )


def unreadable(why: str) -> Refused:
    return Refused("mail-unreadable", f"The message can't be read: {why}.", "Send or save it again as ordinary mail.")


def document_within(amount: int, limit: int, unit: str) -> None:
    if amount > limit:
        raise Refused("document-limit", f"The document has more than {limit:,} {unit}.", "Split it into smaller ones.")


def broken(why: str) -> Refused:
    return Refused("document-unreadable", f"The document can't be read: {why}.", "Save or export it again.")


def encrypted() -> Refused:
    return Refused("document-encrypted", "The document is encrypted.", "Save a copy without the password.")
