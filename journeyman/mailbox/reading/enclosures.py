"""The documents attached to a message. One that can't be read never costs the message."""

from collections.abc import Iterator
from functools import partial

from journeyman.documents.formats import is_document, read_document
from journeyman.documents.limits import MAX_BODY_CHARS, MAX_ENCLOSURES
from journeyman.documents.text import as_line, decode
from journeyman.mailbox.letter import Enclosure
from journeyman.mailbox.reading import charsets
from journeyman.mailbox.reading.mime import Part
from journeyman.outcomes import Refused

_TYPES = ("application/pdf", "wordprocessingml.document", "spreadsheetml.sheet")
_BODIES = ("text/plain", "text/html")


def enclosures_of(message: Part) -> tuple[Enclosure, ...]:
    found: list[Enclosure] = []
    room = MAX_BODY_CHARS
    for part in filter(_is_document, _leaves(message)):
        name, text, fault, hidden = as_line(part.filename) or "attachment", "", None, 0
        if len(found) >= MAX_ENCLOSURES:
            fault = f"The message has more than {MAX_ENCLOSURES} documents attached."
        else:
            try:
                label = part.headers.parameter("content-type", "charset")
                document = read_document(
                    name, part.content(), partial(charsets.decode, label=label) if label else decode
                )
                text, hidden = document.text, document.hidden
            except Refused as refusal:
                fault = str(refusal)
        if len(text) > room:
            text, fault = "", f"The attached documents have more than {MAX_BODY_CHARS:,} characters of text together."
        room -= len(text)
        found.append(Enclosure(name, text, fault, hidden))
    return tuple(found)


def unsupported_in(message: Part) -> tuple[str, ...]:
    """Name the attachments that are neither mail nor documents."""
    return tuple(
        as_line(part.filename) or part.type
        for part in _leaves(message)
        if not _is_document(part)
        and (part.filename or part.headers.keyword("content-disposition") == "attachment" or part.type not in _BODIES)
    )


def _is_document(part: Part) -> bool:
    return is_document(part.filename, b"") or part.type.endswith(_TYPES)


def _leaves(message: Part) -> Iterator[Part]:
    for part in message.walk():
        if part.is_message:
            yield from _leaves(part.children[0])
        elif not part.children:
            yield part
