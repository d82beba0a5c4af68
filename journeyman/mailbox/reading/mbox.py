"""The messages of an mbox, one at a time."""

import codecs
import re
from collections.abc import Iterable, Iterator

from journeyman.documents.limits import MAX_BYTES
from journeyman.mailbox.reading.headers import FIELD

# Many programs don't escape "From " in a body, so a separator must have its date, and a header after it.
_SEPARATOR = re.compile(rb"From (?:.{0,400}\d:\d\d.{0,30}\d{4}.{0,40}|.{0,400}\d{4} \d\d?:\d\d.{0,20}|\S{0,320})\s*+")
_ESCAPED = re.compile(rb">++From ")


def split_mbox(lines: Iterable[bytes]) -> Iterator[tuple[int, bytes]]:
    """Yield each message with the number of its first line. One that is too large is cut just over the limit."""
    message = bytearray()
    start, separator = 1, b""
    for number, line in enumerate(lines, 1):
        if number == 1:
            line = line.removeprefix(codecs.BOM_UTF8)
        if separator and FIELD.match(line):
            if message.strip():
                yield start, _without_gap(message)
            message, start, separator = bytearray(), number - 1, b""
        held, separator = separator, b""
        if line.startswith(b"From ") and (not message or _SEPARATOR.fullmatch(line)):
            line, separator = b"", line
        elif _ESCAPED.match(line):
            line = line[1:]
        if len(message) <= MAX_BYTES + 2 and (message or held or line.strip()):
            message += held + line
    message += separator
    if message.strip():
        yield start, _without_gap(message)


def _without_gap(message: bytearray) -> bytes:
    """Drop the blank line before a separator, which belongs to the file."""
    gap = 2 if message.endswith(b"\r\n\r\n") else 1 if message.endswith(b"\n\n") else 0
    return bytes(message[: len(message) - gap])
