"""Makes a letter of a document, so that memory takes it in like a message."""

from datetime import datetime
from pathlib import PurePath

from journeyman.documents.formats import read_document
from journeyman.mailbox.letter import Letter, Party
from journeyman.mailbox.reading.parties import parties


def document_letter(ref: str, data: bytes, modified: datetime) -> Letter:
    """Read a document as a letter. `ref` is its path within the folder, and `modified` the file's own time."""
    document = read_document(ref, data)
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
