"""The text layer of a PDF."""

import io
import logging
import re
from datetime import datetime
from typing import Any

from pypdf import PageObject, PdfReader, apply_configuration
from pypdf.errors import LimitReachedError

from journeyman.documents.contents import Document, paragraphs
from journeyman.documents.limits import MAX_DRAWING_BYTES, MAX_DRAWING_STEPS, MAX_PAGES, document_within, encrypted
from journeyman.outcomes import Refused

# It warns of every flaw that it mends. With no handler at all, those would be printed over the progress bar.
logging.getLogger("pypdf").addHandler(logging.NullHandler())

_USUAL_STEP = re.compile(rb"[\s)\]>](?:T[jJdDmfc*]|BT|ET|Do|cm|re|[lmcqQf])(?=\s)")
_UNPACKERS = ("zlib", "lzw", "run_length", "brotli", "array_based_stream")


def read_pdf(data: bytes) -> Document:
    limits: dict[str, Any] = {f"{name}_maximum_output_length": MAX_DRAWING_BYTES for name in _UNPACKERS}
    try:
        with apply_configuration(jbig2dec_binary=None, **limits):
            return _read(PdfReader(io.BytesIO(data)))
    except LimitReachedError as error:
        message = f"The document is too large or too tangled to unpack: {str(error)[:200]}"
        raise Refused("document-limit", message, "Split it into smaller ones.") from error


def _read(reader: PdfReader) -> Document:
    # A PDF that only forbids printing or editing opens with the empty password, in any viewer.
    if reader.is_encrypted and not reader.decrypt(""):
        raise encrypted()
    document_within(len(reader.pages), MAX_PAGES, "pages")
    drawing = _Drawing()
    for page in reader.pages:
        drawing.add_page(page)
    text = paragraphs(page.extract_text(visitor_operand_before=drawing.step) for page in reader.pages)
    if not text and drawing.has_pictures:
        raise Refused("document-scanned", "The document is a scan, with pictures and no text.", "Run it through OCR.")
    if not (info := reader.metadata):
        return Document(text)
    title, author = (value if isinstance(value, str) else "" for value in (info.title, info.author))
    return Document(text, title, author, _time(reader))


def _time(reader: PdfReader) -> datetime | None:
    try:
        return (reader.metadata and (reader.metadata.modification_date or reader.metadata.creation_date)) or None
    except (ValueError, TypeError):  # a date in no known form, and the file's own time serves
        return None


class _Drawing:
    """Counts the instructions that draw the pages, since the time to read a PDF goes with those."""

    def __init__(self) -> None:
        self.has_pictures = False
        self._bytes = self._written = self._steps = 0
        self._seen: set[int] = set()

    def add_page(self, page: PageObject) -> None:
        contents = page.get_contents()
        self._add(contents.get_data() if contents is not None else b"", page)

    def step(self, operator: bytes, *_: object) -> None:
        """Count one drawing step. A small form that is drawn over and over is little to unpack and much to do."""
        self._steps += 1
        self.has_pictures |= operator == b"INLINE IMAGE"
        document_within(self._steps, MAX_DRAWING_STEPS, "drawing steps")

    def _add(self, content: bytes, owner: Any) -> None:
        self._bytes += len(content)
        document_within(self._bytes, MAX_DRAWING_BYTES, "bytes of page content when unpacked")
        self._written += len(_USUAL_STEP.findall(content))
        document_within(self._written, MAX_DRAWING_STEPS, "drawing steps")
        for each in _entry(_entry(owner, "/Resources"), "/XObject").values():
            drawn = each.get_object()
            if isinstance(drawn, dict) and id(drawn) not in self._seen:
                self._seen.add(id(drawn))
                self.has_pictures |= drawn.get("/Subtype") == "/Image"
                if drawn.get("/Subtype") == "/Form":
                    self._add(each.get_object().get_data(), drawn)


def _entry(owner: Any, key: str) -> Any:
    value = owner[key] if key in owner else None  # noqa: SIM401 - only indexing follows a reference
    return value if isinstance(value, dict) else {}
