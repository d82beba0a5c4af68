"""Makes a letter of a file, so that memory takes it in like a message."""

from collections.abc import Iterator
from datetime import datetime
from pathlib import PurePath

from journeyman.documents.formats import is_document, read_document
from journeyman.documents.model import Block, Document, Paragraph, Start
from journeyman.documents.packages import files_in_archive, is_archive
from journeyman.documents.writing import text_of
from journeyman.mailbox.letter import Letter, Party
from journeyman.mailbox.reading.enclosures import holds_mail, mail_as_document
from journeyman.mailbox.reading.parties import parties
from journeyman.outcomes import Refused


def document_letter(ref: str, data: bytes, modified: datetime) -> Letter:
    """Read a file as one letter. `ref` is its path within the folder, and `modified` the file's own time."""
    document = Document(text_of(_archived(data))) if is_archive(ref, data) else _read(ref, data)
    if not document.text:
        raise Refused("document-empty", "The archive holds no document that can be read.", "Unpack and check it.")
    return Letter(
        ref=ref,
        thread=ref,
        sender=next(iter(parties(document.author)), Party("", document.author)),
        subject=document.title or PurePath(ref).name,
        time=document.time or modified,
        body=document.text,
        is_mail=False,
        hidden=document.hidden,
    )


def _read(name: str, data: bytes) -> Document:
    return mail_as_document(data) if holds_mail(name, data) else read_document(name, data)


def _archived(data: bytes) -> Iterator[Block]:
    """Yield each document of an archive under its name. In place of one that can't be read stands the cause."""
    faults: list[Block] = []
    any_read = False
    for name, content in files_in_archive(data):
        if not (is_document(name, b"") or holds_mail(name, b"")):
            continue
        try:
            if isinstance(content, Refused):
                raise content
            text = _read(name, content).text
        except Refused as refusal:
            faults += [Start("File", name), Paragraph(refusal.message)]
            continue
        any_read = True
        yield from (Start("File", name), Paragraph(text))
    yield from faults if any_read else ()
