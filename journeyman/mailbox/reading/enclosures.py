"""The documents attached to a message. One that can't be read never costs the message."""

import re
from collections.abc import Callable, Iterator
from functools import partial

from journeyman.documents.formats import is_document, read_document
from journeyman.documents.limits import MAX_BODY_CHARS, MAX_ENCLOSURES
from journeyman.documents.model import Document, Paragraph, Start
from journeyman.documents.packages import files_in_archive, is_archive
from journeyman.documents.text import as_line, decode
from journeyman.documents.timestamps import moment
from journeyman.documents.writing import text_of
from journeyman.mailbox.letter import Enclosure
from journeyman.mailbox.reading import charsets
from journeyman.mailbox.reading.bodies import body_of
from journeyman.mailbox.reading.headers import words
from journeyman.mailbox.reading.mime import Part, read_tree
from journeyman.mailbox.reading.outlook import is_msg
from journeyman.outcomes import Refused

_TYPES = {
    "application/pdf": ".pdf",
    "wordprocessingml.document": ".docx",
    "spreadsheetml.sheet": ".xlsx",
    "presentationml.presentation": ".pptx",
    "text/csv": ".csv",
    "text/calendar": ".ics",
}
_BODIES = ("text/plain", "text/html")
_ANSWER = re.compile(rb"^METHOD:(?:REPLY|COUNTER)", re.M | re.I)
Attached = tuple[str, Callable[[], Document]]


def enclosures_of(message: Part, *, depth: int = 0) -> tuple[Enclosure, ...]:
    found: list[Enclosure] = []
    room = MAX_BODY_CHARS
    for name, read in (each for part in filter(_is_document, _leaves(message)) for each in _files_in(part, depth)):
        text, fault, hidden = "", None, 0
        if len(found) >= MAX_ENCLOSURES:
            fault = f"The message has more than {MAX_ENCLOSURES} documents attached."
        else:
            try:
                document = read()
                text, fault, hidden = document.text, document.unread or None, document.hidden
            except Refused as refusal:
                fault = str(refusal)
        if len(text) > room:
            text, fault = "", f"The attached documents have more than {MAX_BODY_CHARS:,} characters of text together."
        room -= len(text)
        found.append(Enclosure(name, text, fault, hidden))
        if len(found) > 5 * MAX_ENCLOSURES:  # no more archives are unpacked only to name their files
            break
    return tuple(found)


def unsupported_in(message: Part) -> tuple[str, ...]:
    """Name the attachments that are neither mail nor documents."""
    return tuple(
        as_line(part.filename) or part.type
        for part in _leaves(message)
        if not _is_document(part) and not part.type.endswith(("pkcs7-signature", "text/calendar"))
        if part.filename or part.headers.keyword("content-disposition") == "attachment" or part.type not in _BODIES
    )


def holds_mail(name: str, data: bytes) -> bool:
    return name.lower().endswith(".eml") or is_msg(data)


def mail_as_document(data: bytes) -> Document:
    """Read a saved mail with its attachments as one document. Its headers stay, so that walls see who took part."""
    message = read_tree(data)
    fields = {
        name: ", ".join(map(words, message.headers.all(name.lower())))
        for name in ("From", "To", "Cc", "Bcc", "Subject")
    }
    head = "\n".join(f"{name}: {value}" for name, value in fields.items() if value)
    read = [each for each in enclosures_of(message, depth=1) if each.text]
    attached = ((Start("File", each.name), Paragraph(each.text)) for each in read)
    unread = " ".join(f"{each.name}: {each.fault}" for each in read if each.fault)
    blocks = [Paragraph(head), Paragraph(body_of(message, with_attached=True))]
    text = text_of([*blocks, *(block for pair in attached for block in pair)])
    return Document(text, fields["Subject"][:200], fields["From"], moment(message.headers.first("date")), unread=unread)


def _files_in(part: Part, depth: int) -> Iterator[Attached]:
    name, data = as_line(part.filename) or f"attachment{_suffix(part)}", part.content()
    if not is_archive(name, data):
        label = part.headers.parameter("content-type", "charset")
        yield name, partial(read_document, name, data, partial(charsets.decode, label=label) if label else decode)
        return
    try:
        if depth:
            raise Refused("document-format", "It is an archive inside a saved mail.", "Unpack it first.")
        for path, content in files_in_archive(data):
            if is_document(path, b"") or holds_mail(path, b""):
                yield f"{name}/{as_line(path)[-255:]}", partial(_read, path, content)
    except Refused as refusal:
        yield name, partial(_read, name, refusal)


def _read(name: str, content: bytes | Refused) -> Document:
    if isinstance(content, Refused):
        raise content
    return mail_as_document(content) if holds_mail(name, content) else read_document(name, content)


def _suffix(part: Part) -> str:
    return next((suffix for kind, suffix in _TYPES.items() if part.type.endswith(kind)), "")


def _is_document(part: Part) -> bool:
    is_calendar = part.type == "text/calendar" or part.filename.lower().endswith(".ics")
    if is_calendar and _ANSWER.search(part.content()[:2048]):
        return False
    return is_document(part.filename, b"") or bool(_suffix(part))


def _leaves(message: Part) -> Iterator[Part]:
    for part in message.walk():
        if part.is_message:
            yield from _leaves(part.children[0])
        elif not part.children:
            yield part
