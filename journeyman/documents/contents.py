"""What the reader of one format finds in a document."""

from collections.abc import Iterable
from datetime import datetime
from typing import NamedTuple

from journeyman.documents.limits import MAX_BODY_CHARS, document_within


class Document(NamedTuple):
    text: str
    title: str = ""
    author: str = ""
    time: datetime | None = None
    hidden: int = 0
    """How many hidden sheets, rows and columns were left out."""


def paragraphs(pieces: Iterable[str]) -> str:
    """Join paragraphs as they come, so that reading stops at the limit."""
    kept, size = [], 0
    for piece in filter(str.strip, pieces):
        size += len(piece) + 2
        document_within(size, MAX_BODY_CHARS, "characters of text")
        kept.append(piece.strip())
    return "\n\n".join(kept)
