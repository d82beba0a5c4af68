"""Reads a file of any known format as a document. A format's library is imported when it is needed."""

import html
import re
from collections.abc import Callable
from datetime import UTC, datetime
from itertools import islice

from journeyman import clock
from journeyman.documents.delimited import read_delimited
from journeyman.documents.html_text import html_to_text
from journeyman.documents.limits import MAX_BODY_CHARS, MAX_BYTES, MAX_HTML_CHARS, broken, document_within, encrypted
from journeyman.documents.model import Document
from journeyman.documents.open_document import read_open_document
from journeyman.documents.packages import ZIP, Package
from journeyman.documents.rich_text import read_rtf
from journeyman.documents.slides import read_pptx
from journeyman.documents.text import as_line, as_text, decode
from journeyman.documents.timestamps import day_of, moment
from journeyman.documents.word import read_docx
from journeyman.language.locale_files import table_words
from journeyman.language.outline import Outline
from journeyman.outcomes import Refused

PAGES = (".html", ".htm", ".xhtml")
MARKDOWN = (".md", ".markdown")
DELIMITED = (".csv", ".tsv")
PLAIN = (".txt", ".text", ".ics")
PACKED = (
    *(".pdf", ".docx", ".docm", ".doc", ".odt", ".rtf"),
    *(".xlsx", ".xlsm", ".xls", ".ods", ".pptx", ".pptm", ".ppsx", ".odp"),
)
CONTAINERS = (".zip", ".msg")
"""These hold mail, so `mailbox/reading/document_letters.py` opens them."""

OLD_OFFICE, _RTF = b"\xd0\xcf\x11\xe0", b"{\\rtf"
_PDF = re.compile(rb"(?:\xef\xbb\xbf)?\s{0,64}%PDF-")
_PAGE = re.compile(r"\s*+(?:<\?xml[^>]*+>\s*+)?<(?:!doctype html|html|table)\b", re.I)
_LEFT_BY_A_PROGRAM = re.compile(
    r"untitled.*|unknown|\(?anonymous\)?|(?:word )?document\d*|microsoft (?:word|excel|powerpoint) - .*"
    r"|powerpoint presentation|python-docx|openpyxl",
    re.I,
)
_LIGATURES = str.maketrans({"ﬀ": "ff", "ﬁ": "fi", "ﬂ": "fl", "ﬃ": "ffi", "ﬄ": "ffl", "\xad": ""})


def is_document(name: str, head: bytes) -> bool:
    """Tell whether a file is a document, by its first bytes or by its name."""
    return _is_packed(head) or name.lower().endswith((*PACKED, *PAGES, *MARKDOWN, *DELIMITED, *PLAIN, *CONTAINERS))


def read_document(name: str, data: bytes, decode: Callable[[bytes], str] = decode) -> Document:
    """Read a file as a document. Raise only `Refused`, for what is unreadable or over a limit."""
    document_within(len(data), MAX_BYTES, "bytes")
    try:
        found = _packed(data) if _is_packed(data) else _written(name.lower(), decode(data))
    except (Refused, ImportError, MemoryError):
        raise
    except Exception as error:  # on a damaged file, these libraries raise whatever their code runs into
        raise broken(f"it is damaged ({as_line(str(error)[:200]) or type(error).__name__})") from error
    text = as_text(found.text).translate(_LIGATURES).rstrip()
    document_within(len(text), MAX_BODY_CHARS, "characters of text")
    if not text:
        raise Refused("document-empty", "The document has no text.", "Check that it is the right file.")
    title, author = (as_line(each[:200]) for each in (found.title, found.author))
    title, author = ("" if _LEFT_BY_A_PROGRAM.fullmatch(each) else each for each in (title, author))
    time = _stated_day(text) or (found.time if found.time and 1980 < found.time.year < 9999 else None)
    time = time and time.replace(tzinfo=time.tzinfo or UTC)
    return Document(text, title or Outline(text).title[:200], author, time, found.hidden, found.unread)


def _is_packed(head: bytes) -> bool:
    return head.startswith((ZIP, OLD_OFFICE, _RTF)) or bool(_PDF.match(head))


def _packed(data: bytes) -> Document:
    if data.startswith(ZIP):
        return _package(Package(data))
    if data.startswith(_RTF):
        return read_rtf(data)
    if not data.startswith(OLD_OFFICE):
        from journeyman.documents.pdfs import read_pdf

        return read_pdf(data)
    if "EncryptedPackage".encode("utf_16_le") in data:
        raise encrypted()
    if "Workbook\0".encode("utf_16_le") not in data or "WordDocument".encode("utf_16_le") in data:
        raise Refused("document-format", "The document is in an old Office format.", "Save it as DOCX, PPTX or PDF.")
    from journeyman.documents.old_workbooks import read_xls

    return read_xls(data)


def _package(package: Package) -> Document:
    folders = {name.partition("/")[0] for name in package.parts}
    if "xl" in folders:
        from journeyman.documents.workbooks import read_xlsx

        return read_xlsx(package)
    for folder, read in {"word": read_docx, "ppt": read_pptx, "content.xml": read_open_document}.items():
        if folder in folders:
            return read(package)
    raise broken("it is a zip file, but no Office or OpenDocument file")


def _written(name: str, source: str) -> Document:
    if "\0" in source[:4096]:
        raise broken("it is neither text nor a document of a known format")
    # Pictures written into a page are most of its size, and none of its text.
    source = re.sub(r";base64,[A-Za-z0-9+/=\r\n]{200,}+", "", source)
    length = len(source) - source.count("\r\n")  # checked first, since tidying takes many times the text's memory
    if name.endswith(PAGES) or (_PAGE.match(source) and not name.endswith(MARKDOWN)):
        document_within(length, MAX_HTML_CHARS, "characters of HTML")
        return _page(as_text(source))
    is_export = name.endswith(".xls") and "\t" in source[:4096]  # many programs call their TSV so
    if name.endswith((*PACKED, *CONTAINERS)) and source.strip() and not is_export:
        raise broken(f"it isn't the {name.rpartition('.')[2].upper()} file that its name says")
    document_within(length, MAX_BODY_CHARS, "characters of text")
    if name.endswith(DELIMITED) or is_export:
        return read_delimited(as_text(source))
    if source.lstrip()[:15].upper() == "BEGIN:VCALENDAR":
        from journeyman.documents.calendars import read_calendar

        return read_calendar(as_text(source))
    return _markdown(as_text(source)) if name.endswith(MARKDOWN) else Document(source)


def _page(source: str) -> Document:
    try:
        text = html_to_text(source, forwarding=True, as_document=True)
    except Refused as refusal:
        message = refusal.message.replace("The message", "The document")
        raise Refused("document-limit", message, "Split it into smaller ones.") from refusal

    def first(pattern: str) -> str:
        found = re.search(pattern, source[:20_000], re.I)
        return html.unescape(found["value"]) if found else ""

    author, date = (
        first(rf"""<meta\s+(?:name|property)=["']?(?:{names})["']?\s+content=(["'])(?P<value>.{{0,200}}?)\1""")
        for names in ("author", "date|changed|last-modified|article:(?:modified|published)_time")
    )
    return Document(text, first(r"<title[^<>]{0,200}>(?P<value>[^<]{0,500})<"), author, moment(date))


def _markdown(source: str) -> Document:
    """Read Markdown's title, author and date. It is the form that all documents are stored in, so its text stays."""
    front = re.match(r"\s*+---[ \t]*+\n(.{0,4000}?\n)---[ \t]*+\n", source, re.S)
    lines = (line.partition(":") for line in (front[1] if front else "").split("\n"))
    fields = {key.rstrip().lower(): value.strip(" \t\xa0\"'") for key, _, value in lines}
    heading = re.match(r"\s*+(?:# +(.{1,200})|(.{1,200})\n=+ *\n)", source[front.end() if front else 0 :])
    title = fields.get("title") or (heading and (heading[1] or heading[2]).rstrip("# ")) or ""
    return Document(source, title, fields.get("author", ""), day_of(fields.get("date", "")))


def _stated_day(text: str) -> datetime | None:
    """Find the date that a document gives itself at its top. One that is still to come is an event's."""
    stated = re.compile(rf"[|*_ ]*(?:{table_words('dated')})[*_ ]*:?[*_ ]*(?:on )?([^;:]{{8,30}}?)[.*_ ]*", re.I)
    lines = islice(filter(str.strip, text[:1000].split("\n")), 8)
    days = (day_of(found[1]) for line in lines if (found := stated.fullmatch(line)))
    return max((day for day in days if day and day <= clock.now()), default=None)
