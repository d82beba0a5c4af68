"""Lays out a source's text for its page: headings, paragraphs, code and tables, with a quote marked."""

from dataclasses import dataclass, field
from typing import NamedTuple

from journeyman.language.outline import Cell, Span, blocks_in, cells_in, heading_of

MOST_COLUMNS = 60


class Words(NamedTuple):
    before: str = ""
    marked: str = ""
    after: str = ""
    first: bool = False
    """The mark starts here."""


@dataclass
class Block:
    kind: str
    words: Words = field(default_factory=Words)
    caption: str = ""
    headings: list[str] = field(default_factory=list)
    rows: list[list[Words]] = field(default_factory=list)


def blocks_of(text: str, marked: Span | None) -> list[Block]:
    view, at = _View(text, marked or (0, 0)), 0
    for kind, (start, end), span in blocks_in(text, 0, len(text)):
        if kind != "row" or text[at:start] != "\n":
            view.add("prose", at, start)
        if kind == "row":
            view.add_row(span)
        elif kind == "heading":
            start = text.index(words := heading_of(text[start:end])[1], start)
            view.add(kind, start, start + len(words))
        elif kind == "code":
            closed = text.endswith(("```", "~~~"), start + 4, end)
            view.add(kind, text.find("\n", start, end) + 1 or end, text.rfind("\n", start, end) if closed else end)
        else:
            view.add(kind, start + 1, end - 1)
        at = end
    view.add("prose", at, len(text))
    return view.blocks


class _View:
    def __init__(self, text: str, marked: Span) -> None:
        self.blocks: list[Block] = []
        self._text, self._marked, self._has_mark = text, marked, False
        self._caption = ""
        self._rows: list[list[Cell]] = []

    def add(self, kind: str, start: int, end: int) -> None:
        self._end_table()
        words = self._text[start:end]
        if words.strip():
            span = (start + len(words) - len(words.lstrip("\n")), start + len(words.rstrip()))
            self.blocks.append(Block(kind, self._words(span)))

    def add_row(self, span: Span) -> None:
        caption, cells = cells_in(self._text, span)
        if caption != self._caption:
            self._end_table()
        self._caption = caption
        self._rows.append(cells)

    def _end_table(self) -> None:
        rows, self._rows = self._rows, []
        headings = list(dict.fromkeys(each.heading for row in sorted(rows, key=len, reverse=True) for each in row))
        is_regular = all(len({each.heading for each in row}) == len(row) for row in rows)
        if rows and is_regular and max(map(len, rows)) > 1 and len(headings) <= MOST_COLUMNS:
            places = [{each.heading: self._words(each.span) for each in row} for row in rows]
            cells = [[row.get(heading, Words()) for heading in headings] for row in places]
            self.blocks.append(Block("table", caption=self._caption, headings=headings, rows=cells))
        elif rows:  # labels and values
            cells = [[Words(each.heading), self._words(each.span)] for row in rows for each in row]
            self.blocks.append(Block("table", caption=self._caption, rows=cells))

    def _words(self, span: Span) -> Words:
        start, end = (min(max(each, span[0]), span[1]) for each in self._marked)
        first, self._has_mark = start < end and not self._has_mark, self._has_mark or start < end
        return Words(self._text[span[0] : start], self._text[start:end], self._text[end : span[1]], first)
