"""A PDF, DOCX, XLSX, HTML, Markdown or plain text file as text. A format's library is imported when it is needed."""

import html
import re
from collections.abc import Callable
from datetime import UTC, datetime

from journeyman.documents.contents import Document
from journeyman.documents.html_text import html_to_text
from journeyman.documents.limits import MAX_BODY_CHARS, MAX_BYTES, MAX_HTML_CHARS, broken, document_within, encrypted
from journeyman.documents.text import as_line, as_text, decode
from journeyman.documents.timestamps import moment
from journeyman.outcomes import Refused

PAGES = (".html", ".htm", ".xhtml")
MARKDOWN = (".md", ".markdown")
PLAIN = (".txt", ".text")
PACKED = (".pdf", ".docx", ".docm", ".xlsx", ".xlsm", ".doc", ".xls")

_ZIP, _OLD_OFFICE = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"
_PDF = re.compile(rb"(?:\xef\xbb\xbf)?\s{0,64}%PDF-")
_PAGE = re.compile(r"\s*+(?:<\?xml[^>]*+>\s*+)?<(?:!doctype html|html)\b", re.I)
_LEFT_BY_A_PROGRAM = re.compile(
    r"untitled.*|unknown|anonymous|(?:word )?document\d*|microsoft (?:word|excel) - .*|python-docx|openpyxl", re.I
)
_LIGATURES = str.maketrans({"ﬀ": "ff", "ﬁ": "fi", "ﬂ": "fl", "ﬃ": "ffi", "ﬄ": "ffl", "\xad": ""})


def is_document(name: str, head: bytes) -> bool:
    """Tell whether a file is a document, by its first bytes or, for text, by its name."""
    return _is_packed(head) or name.lower().endswith((*PACKED, *PAGES, *MARKDOWN, *PLAIN))


def read_document(name: str, data: bytes, decode: Callable[[bytes], str] = decode) -> Document:
    """Read a file as a document. Raise only `Refused`, for what is unreadable or over a limit."""
    document_within(len(data), MAX_BYTES, "bytes")
    found = _packed(data) if _is_packed(data) else _written(name.lower(), decode(data))
    text = as_text(found.text).translate(_LIGATURES).rstrip()
    document_within(len(text), MAX_BODY_CHARS, "characters of text")
    if not text:
        raise Refused("document-empty", "The document has no text.", "Check that it is the right file.")
    title, author = (as_line(each[:200]) for each in (found.title, found.author))
    title, author = ("" if _LEFT_BY_A_PROGRAM.fullmatch(each) else each for each in (title, author))
    time = found.time if found.time and 1980 < found.time.year < 9999 else None
    return Document(text, title, author, time and time.replace(tzinfo=time.tzinfo or UTC), found.hidden)


def _is_packed(head: bytes) -> bool:
    return head.startswith((_ZIP, _OLD_OFFICE)) or bool(_PDF.match(head))


def _packed(data: bytes) -> Document:
    if data.startswith(_OLD_OFFICE):
        if "EncryptedPackage".encode("utf_16_le") in data:
            raise encrypted()
        raise Refused("document-format", "The document is in an old Office format.", "Save it as DOCX, XLSX or PDF.")
    try:
        return _office(data) if data.startswith(_ZIP) else _pdf(data)
    except (Refused, ImportError):
        raise
    except Exception as error:  # on a damaged file, these libraries raise whatever their code runs into
        raise broken(f"it is damaged ({as_line(str(error)[:200]) or type(error).__name__})") from error


def _pdf(data: bytes) -> Document:
    from journeyman.documents.pdfs import read_pdf

    return read_pdf(data)


def _office(data: bytes) -> Document:
    from journeyman.documents.zip_files import unpack

    package = unpack(data)
    if package.is_workbook:
        from journeyman.documents.workbooks import read_xlsx

        text, hidden = read_xlsx(package.file)
        return package.properties._replace(text=text, hidden=hidden)
    from journeyman.documents.word import read_docx

    return package.properties._replace(text=read_docx(package.file))


def _written(name: str, source: str) -> Document:
    if "\0" in source[:4096]:
        raise broken("it is neither text nor a PDF, DOCX or XLSX file")
    # Pictures written into a page are most of its size, and none of its text.
    source = re.sub(r";base64,[A-Za-z0-9+/=\r\n]{200,}+", "", source)
    length = len(source) - source.count("\r\n")  # checked first, since tidying takes many times the text's memory
    if name.endswith(PAGES) or _PAGE.match(source):
        document_within(length, MAX_HTML_CHARS, "characters of HTML")
        return _page(as_text(source))
    if name.endswith(PACKED) and source.strip():
        raise broken(f"it isn't the {name.rpartition('.')[2].upper()} file that its name says")
    document_within(length, MAX_BODY_CHARS, "characters of text")
    return _markdown(as_text(source)) if name.endswith(MARKDOWN) else Document(source)


def _page(source: str) -> Document:
    try:
        text = html_to_text(source, forwarding=True)
    except Refused as refusal:
        message = refusal.message.replace("The message", "The document")
        raise Refused("document-limit", message, "Split it into smaller ones.") from refusal
    head = source[:20_000]
    title = re.search(r"<title[^<>]{0,200}>([^<]{0,500})<", head, re.I)
    author = re.search(r"""<meta\s+name=["']?author["']?\s+content=(["'])(.{0,200}?)\1""", head, re.I)
    return Document(text, html.unescape(title[1]) if title else "", html.unescape(author[2]) if author else "")


def _markdown(source: str) -> Document:
    """Read Markdown's title, author and date. The text stays as written, so that a quote's lines are the file's."""
    front = re.match(r"\s*+---[ \t]*+\n(.{0,4000}?\n)---[ \t]*+\n", source, re.S)
    lines = (line.partition(":") for line in (front[1] if front else "").split("\n"))
    fields = {key.rstrip().lower(): value.strip(" \t\xa0\"'") for key, _, value in lines}
    heading = re.match(r"\s*+(?:# +(.{1,200})|(.{1,200})\n=+ *\n)", source[front.end() if front else 0 :])
    title = fields.get("title") or (heading and (heading[1] or heading[2]).rstrip("# ")) or ""
    return Document(source, title, fields.get("author", ""), _day(fields.get("date", "")))


def _day(written: str) -> datetime | None:
    """Read a date whose spelling has only one meaning, so not 03/04/2026."""
    year_first = re.sub(r"^(\d{4})[-/.](\d\d?)[-/.](\d\d?)\b", lambda at: f"{at[1]}-{at[2]:0>2}-{at[3]:0>2}", written)
    return moment(year_first) or moment(f"{written} 00:00")
