"""Collects the cells of an HTML table, and tells a table of data from one that only lays out a page."""

import re
from collections.abc import Mapping
from dataclasses import dataclass

from journeyman.documents.limits import MAX_BODY_CHARS, MAX_CELLS
from journeyman.documents.table_headings import parts_of, values
from journeyman.documents.tables import cell, rows_within

LONGEST_CELL = 1_000


@dataclass
class Room:
    """What all the tables of a page may take together. Past that, they are read as plain lines."""

    cells: int = MAX_CELLS * 2
    characters: int = MAX_BODY_CHARS


class HtmlTable:
    def __init__(self, start: int, room: Room, *, is_layout: bool) -> None:
        self._room = room
        self.start = start
        """The number of its first line in the page's text."""
        self.is_layout = is_layout
        self._rows: list[dict[int, str]] = [{}]
        self._row = self._column = 0
        self._spans = (1, 1)

    def open_row(self) -> None:
        self._row, self._column = self._row + bool(self._column), 0

    def open_cell(self, attributes: Mapping[str, str]) -> None:
        down, across = (re.match(r"[1-9]\d{0,2}", attributes.get(name, "")) for name in ("rowspan", "colspan"))
        self._spans = (int(down[0]) if down else 1, min(int(across[0]), 60) if across else 1)

    def close_cell(self, text: str, *, strong: bool) -> None:
        down, across = self._spans
        self._room.cells -= down * across
        self.is_layout |= len(text) > LONGEST_CELL or self._room.cells < 0
        if self.is_layout:
            return
        self._rows += [{} for _ in range(self._row + down - len(self._rows))]
        while self._column in self._rows[self._row]:
            self._column += 1
        for row in self._rows[self._row : self._row + down]:
            row.update(dict.fromkeys(range(self._column, self._column + across), cell(text, strong=strong)))
        self._column += across

    def lines(self) -> list[str]:
        """Give its rows with their headings, or nothing if it is no table of data."""
        width = max(max(row, default=0) for row in self._rows) + 1
        self._room.cells -= max(width * len(self._rows) - sum(map(len, self._rows)), 0)
        if self.is_layout or min(self._room.cells, self._room.characters) < 0:
            return []
        rows = [[row.get(at, "") for at in range(width)] for row in self._rows[: self._row + 1]]
        full = [values(row) for row in rows if len(values(row)) > 1]
        # "Label: value" lines need no help, and as they are they can be known as a signature or a mail's headers.
        if len(full) < 2 or all(row[0].endswith(":") for row in full):
            return []
        if len(full) < 3 and not any(part.headings for part in parts_of(rows)):
            return []
        text = rows_within(rows, self._room.characters)
        self._room.characters -= len(text) or self._room.characters + 1
        return text.split("\n") if text else []
