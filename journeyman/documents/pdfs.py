"""A PDF. pypdf checks it first, since only it can unpack within a limit. pdfminer then tells where the words are."""

import io
import logging
from datetime import datetime
from importlib.util import find_spec
from itertools import groupby
from typing import Any

from pypdf import PdfReader, apply_configuration
from pypdf.errors import LimitReachedError
from pypdf.generic import StreamObject

from journeyman.documents.limits import (
    MAX_DRAWING_BYTES,
    MAX_FONT_BYTES,
    MAX_PAGES,
    MAX_SCANNED_PAGES,
    broken,
    document_within,
    encrypted,
)
from journeyman.documents.model import Document
from journeyman.documents.page_layout import Page
from journeyman.documents.page_text import blocks_on
from journeyman.documents.pdf_drawing import Effort, drawn_pages
from journeyman.documents.writing import text_of
from journeyman.outcomes import Refused

# It warns of every flaw that it mends. With no handler at all, those would be printed over the progress bar.
logging.getLogger("pypdf").addHandler(logging.NullHandler())

_UNPACKERS = ("zlib", "lzw", "run_length", "brotli", "array_based_stream")
_INSTALL = "Install Journeyman with its `ocr` extra, as `journeyman[ocr]`."
_STAMP = 40
"""A scanner or a mail room may add this many letters to a page that is a picture."""


def read_pdf(data: bytes) -> Document:
    try:
        with _unpacking(MAX_DRAWING_BYTES):
            reader = PdfReader(io.BytesIO(data))
            _check(reader)
            info = reader.metadata
            title, author = (
                each if isinstance(each, str) else "" for each in (info and info.title, info and info.author)
            )
            time = _time(reader)
    except LimitReachedError as error:
        message = f"The document is too large or too tangled to unpack: {str(error)[:200]}"
        raise Refused("document-limit", message, "Split it into smaller ones.") from error
    pages, unread = _pages(data)
    text = text_of(blocks_on(pages))
    if 3 * text.count("\ufffd") > len(text):
        raise broken("its fonts don't say which letters they draw")
    return Document(text.replace("\ufffd", ""), title, author, time, unread=unread)


def _pages(data: bytes) -> tuple[list[Page], str]:
    """Give the pages, and say which scanned ones were left out."""
    drawn = list(drawn_pages(data))
    pages = [page for page, _ in drawn]
    letters = [sum(len(each.text) for each in page.pieces) for page in pages]
    scans = [at for at, (_, has_pictures) in enumerate(drawn) if has_pictures and letters[at] < _STAMP]
    is_a_scan = bool(scans) and not any(letters)
    if scans and find_spec("rapidocr") and (is_a_scan or len(scans) <= MAX_SCANNED_PAGES):
        from journeyman.documents.scans import scanned_pages

        document_within(len(scans), MAX_SCANNED_PAGES, "scanned pages")
        for at, page in zip(scans, scanned_pages(data, scans), strict=True):
            pages[at] = page
    elif is_a_scan:
        raise Refused("document-scanned", "The document is a scan, with pictures and no text.", _INSTALL)
    elif scans:
        too_many = f"OCR reads up to {MAX_SCANNED_PAGES} pages of one document, so split it into smaller ones."
        remedy = too_many if find_spec("rapidocr") else _INSTALL
        return pages, f"Pages that are only pictures were left out: {_in_ranges(scans)}. The rest was read. {remedy}"
    return pages, ""


def _in_ranges(indexes: list[int]) -> str:
    """Write pages as a reader counts them, such as "2, 5-7"."""
    runs = [[at + 1 for _, at in run] for _, run in groupby(enumerate(indexes), lambda pair: pair[1] - pair[0])]
    return ", ".join(f"{run[0]}-{run[-1]}" if run[1:] else str(run[0]) for run in runs)


def _unpacking(limit: int) -> Any:
    limits: dict[str, Any] = {f"{name}_maximum_output_length": limit for name in _UNPACKERS}
    return apply_configuration(jbig2dec_binary=None, **limits)


def _check(reader: PdfReader) -> None:
    # A PDF that only forbids printing or editing opens with the empty password, in any viewer.
    if reader.is_encrypted and not reader.decrypt(""):
        raise encrypted()
    document_within(len(reader.pages), MAX_PAGES, "pages")
    effort = Effort()
    for page in reader.pages:
        effort.add(b"" if (contents := page.get_contents()) is None else contents.get_data())
    waiting: list[Any] = [page.get("/Resources") for page in reader.pages]
    seen, size = set(), 0
    with _unpacking(MAX_FONT_BYTES):
        while waiting:
            if (each := waiting.pop()) is None or id(each := each.get_object()) in seen:
                continue
            seen.add(id(each))
            if isinstance(each, StreamObject) and each.get("/Subtype") != "/Image":
                document_within(size := size + len(each.get_data()), MAX_FONT_BYTES, "bytes of fonts and forms")
            waiting += each.values() if isinstance(each, dict) else each if isinstance(each, list) else ()


def _time(reader: PdfReader) -> datetime | None:
    try:
        return (reader.metadata and (reader.metadata.modification_date or reader.metadata.creation_date)) or None
    except (ValueError, TypeError):  # a date in no known form, and the file's own time serves
        return None
