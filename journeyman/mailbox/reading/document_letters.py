"""Makes a letter of a file, so that memory takes it in like a message."""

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
    document = _archived(data) if is_archive(ref, data) else _read(ref, data)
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
        unread=document.unread,
    )


def _read(name: str, data: bytes) -> Document:
    return mail_as_document(data) if holds_mail(name, data) else read_document(name, data)


def _archived(data: bytes) -> Document:
    """Give each document of an archive under its name. In place of one that can't be read stands the cause."""
    faults: list[Block] = []
    read: list[Block] = []
    unread = []
    for name, content in files_in_archive(data):
        if not (is_document(name, b"") or holds_mail(name, b"")):
            continue
        try:
            if isinstance(content, Refused):
                raise content
            document = _read(name, content)
        except Refused as refusal:
            faults += [Start("File", name), Paragraph(refusal.message)]
            continue
        read += [Start("File", name), Paragraph(document.text)]
        unread += [f"{name}: {document.unread}"] if document.unread else []
    return Document(text_of([*read, *faults] if read else []), unread=" ".join(unread))
