"""RTF, with its headings, numbers, tables and footnotes, and without deleted or hidden text."""

import codecs
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import UTC, datetime

from journeyman.documents.limits import MAX_HTML_NESTING, MAX_RTF_WORDS, document_within
from journeyman.documents.model import Block, Document, Heading, Item, Paragraph, Table
from journeyman.documents.tables import cell
from journeyman.documents.writing import is_title, text_of, titled

_TOKEN = re.compile(
    rb"\\([a-zA-Z]{1,32})(-?\d{1,10})? ?|((?:\\'[0-9a-fA-F]{2}[\r\n]*+)++)|\\(.)|([{}])|([^\\{}]++)", re.S
)
_UNSEEN = {"colortbl", "stylesheet", "info", "pict", "fldinst", "nonshppict", "objdata", "nonesttables", "xe", "tc"}
_UNSEEN |= {f"{place}{pages}" for place in ("header", "footer") for pages in ("", "l", "r", "f")}
_KEPT_APART = {"title", "author", "footnote", "listtext", "pntext", "fonttbl"}
_MARKS = {"line": "\n", "tab": "\t", "~": " ", "_": "-", "\\": "\\", "{": "{", "}": "}", "nestcell": " ", "bullet": "•"}
_MARKS |= {"emdash": "—", "endash": "–", "lquote": "‘", "rquote": "’", "ldblquote": "“", "rdblquote": "”"}
_CHARSETS = {128: 932, 129: 949, 134: 936, 136: 950, 161: 1253, 162: 1254, 177: 1255, 178: 1256, 204: 1251, 238: 1250}
_CHANGED = re.compile(rb"\\(?:rev|crea)tim\s*\\yr(\d{4})\s*\\mo(\d\d?)\s*\\dy(\d\d?)")


@dataclass
class _Group:
    into: str = "text"
    """Where its text goes. Empty for a part that isn't shown."""
    b: bool = False
    v: bool = False
    deleted: bool = False
    uc: int = 1
    f: int = 0


def read_rtf(data: bytes) -> Document:
    document_within(sum(map(data.count, (b"\\", b"{"))), MAX_RTF_WORDS, "formatting commands")
    reading, times = _Reading(), []
    text = text_of(titled(reading.blocks(data)))
    for year, month, day in _CHANGED.findall(data):
        with suppress(ValueError):  # a writer that keeps no date writes zeros
            times.append(datetime(int(year), int(month), int(day), tzinfo=UTC))
    return Document(text, reading.take("title"), reading.take("author"), max(times, default=None))


class _Reading:
    def __init__(self) -> None:
        self._groups = [_Group()]
        self._texts: dict[str, list[str]] = {}
        self._pages: dict[int | None, int] = {None: 1252}
        """The code page of each font, and of the document."""
        self._skip = self._level = 0
        self._in_table, self._all_bold, self._optional = False, True, False
        self._cells: list[str] = []
        self._edges: list[tuple[int, str]] = []
        self._merge = ""
        self._rows: list[list[tuple[int, str, str]]] = []

    def take(self, name: str) -> str:
        text = "".join(self._texts.pop(name, ()))
        return text.encode("utf_16", "surrogatepass").decode("utf_16", "replace").strip()

    def blocks(self, data: bytes) -> Iterator[Block]:
        at = 0
        while found := _TOKEN.search(data, at):
            word, number, coded, symbol, brace, plain = found.groups()
            at = found.end() + (max(int(number or 0), 0) if word == b"bin" else 0)
            if brace == b"{":
                self._groups.append(replace(self._groups[-1]))
                document_within(len(self._groups), MAX_HTML_NESTING, "levels of nesting")
            elif brace:
                self._groups[1:], self._skip = self._groups[1:-1], 0
            elif word or symbol:
                yield from self._command((word or symbol).decode("latin_1"), int(number or 1))
            elif self._groups[-1].into:
                raw = bytes.fromhex(coded.replace(b"\\'", b"").decode()) if coded else plain.translate(None, b"\r\n")
                raw, self._skip = raw[self._skip :], max(self._skip - len(raw), 0)
                self._write(raw.decode(_codec(self._pages.get(self._groups[-1].f, self._pages[None])), "replace"))
        self._in_table = False
        yield from self._paragraph()

    def _write(self, text: str) -> None:
        group = self._groups[-1]
        if group.into and not (group.v or group.deleted):
            self._texts.setdefault(group.into, []).append(text)
            self._all_bold &= group.b or group.into != "text" or not text.strip()

    def _command(self, word: str, number: int) -> Iterator[Block]:
        group, optional, self._optional = self._groups[-1], self._optional, word == "*"
        if word in _KEPT_APART:
            group.into = "listtext" if word == "pntext" else word
        elif word in _UNSEEN or (optional and word not in ("shpinst", "ud")):
            group.into = ""
        elif word in ("b", "v", "deleted", "uc", "f"):
            setattr(group, word, number)
        elif word == "plain":
            group.b = group.v = group.deleted = False
        elif word == "ansicpg" or (word == "fcharset" and number in _CHARSETS):
            self._pages[None if word == "ansicpg" else group.f] = _CHARSETS.get(number, number)
        elif word == "u":
            self._write(chr(number % 65536))
            self._skip = group.uc
        elif word in _MARKS:
            self._write(_MARKS[word])
        elif word in ("par", "\n", "\r", "sect") and (self._in_table or group.into != "text"):
            self._write(" ")
        elif word in ("par", "\n", "\r", "sect"):
            yield from self._paragraph()
        elif group.into == "text":
            self._lay_out(word, number)

    def _lay_out(self, word: str, number: int) -> None:
        match word:
            case "pard":
                self._in_table, self._level = False, 0
            case "intbl":
                self._in_table = True
            case "outlinelevel":
                self._level = number + 2 if 0 <= number < 9 else 0
            case "trowd":
                self._edges = []
            case "clvmrg" | "clmrg":
                self._merge = word
            case "cellx":
                self._edges.append((number, self._merge))
                self._merge = ""
            case "cell":
                self._cells.append(cell(f"{self.take('listtext')} {self.take('text')}".strip(), strong=self._all_bold))
                self._all_bold = True
            case "row":
                edges = (
                    self._edges if len(self._edges) >= len(self._cells) else [(n, "") for n in range(len(self._cells))]
                )
                self._rows.append([(*edge, text) for edge, text in zip(edges, self._cells, strict=False)])
                self._cells, self._in_table = [], False

    def _paragraph(self) -> Iterator[Block]:
        if self._rows:
            yield Table(_grid(self._rows))
            self._rows = []
        text, marker = self.take("text"), self.take("listtext")
        marker = marker if any(map(str.isalnum, marker)) or not marker else "-"
        if self._level or (self._all_bold and not marker and is_title(text)):
            yield Heading(f"{marker} {text}", self._level or 6) if text else Paragraph("")
        else:
            yield Item(text, marker) if marker else Paragraph(text)
        if note := self.take("footnote"):
            yield Paragraph(f"Note: {note}")
        self._all_bold = True


def _grid(rows: list[list[tuple[int, str, str]]]) -> list[list[str]]:
    """Set cells in columns by their right edges, since a wide cell is stored as one."""
    edges = [edge for edge, _, _ in max(rows, key=len)][:63]
    grid: list[list[str]] = []
    for row in rows:
        cells: list[str] = []
        for edge, merge, text in row:
            above = grid[-1][len(cells) : len(cells) + 1] if grid and merge == "clvmrg" else []
            covered = 1 if len(row) >= len(edges) else sum(each <= edge + 20 for each in edges) - len(cells)
            cells += (above or (cells[-1:] if merge == "clmrg" else []) or [text]) * max(covered, 1)
        grid.append(cells)
    return grid


def _codec(page: int) -> str:
    try:
        return codecs.lookup(f"cp{page}").name
    except LookupError:
        return "cp1252"
