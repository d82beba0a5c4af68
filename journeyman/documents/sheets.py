"""What all spreadsheets share: values as a sheet shows them, merged and hidden cells, and the sheets' names."""

import re
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass, field
from datetime import datetime, time

from journeyman.documents.limits import MAX_GRID, document_within
from journeyman.documents.model import Block, Heading, Start, Table
from journeyman.documents.table_headings import values
from journeyman.documents.writing import is_title, text_of

_UNNAMED = re.compile(r"(?:Sheet|Tabelle|Feuil(?:le)?|Hoja|Blad|Foglio|Ark) ?\d*|", re.I)
_LITERAL = re.compile(r'"([^"]*)"|\\(.)|\[\$([^\]-]*)[^\]]*\]|\[[^\]]*\]|[_*].|([$€£¥])')


@dataclass
class Sheet:
    name: str
    rows: list[list[str]] = field(default_factory=list)
    merged: list[tuple[range, range]] = field(default_factory=list)
    """Rows and columns, counted from 0."""
    hidden_rows: set[int] = field(default_factory=set)
    hidden_columns: set[int] = field(default_factory=set)


class Grid:
    """Counts a workbook's cells, with the empty ones and each place of a merged one."""

    def __init__(self) -> None:
        self._cells = 0

    def add(self, cells: int) -> None:
        self._cells += cells or 1
        document_within(self._cells, MAX_GRID, "cells, counting the empty ones between them")


def workbook_text(sheets: Collection[Sheet], grid: Grid) -> tuple[str, int]:
    """Return the text of the sheets, and how many hidden rows and columns with content were left out."""
    hidden = sum(map(_count_hidden, sheets))
    visible = [(sheet.name, rows) for sheet in sheets if any(map(any, rows := visible_rows(sheet, grid)))]
    return text_of(block for name, rows in visible for block in _blocks(name, rows, len(visible) > 1)), hidden


def _blocks(name: str, rows: list[list[str]], one_of_several: bool) -> Iterator[Block]:
    is_named = not _UNNAMED.fullmatch(name)
    if is_named or one_of_several:
        yield Start("Sheet", name)
    filled = [at for at, row in enumerate(rows) if any(row)]
    alone = [at for at in filled if len(values(rows[at])) == 1]
    # One title is the sheet's. Several are those of its tables.
    if alone[:1] == filled[:1] and alone == filled[: len(alone)] != filled and is_title(title := max(rows[alone[0]])):
        yield Heading(title, 2)
        rows = rows[alone[0] + 1 :]
    yield Table(rows, name if is_named and one_of_several else "")


def _count_hidden(sheet: Sheet) -> int:
    filled = [(r, c) for r, row in enumerate(sheet.rows) for c, text in enumerate(row) if text]
    columns = {c for r, c in filled if r not in sheet.hidden_rows} & sheet.hidden_columns
    return len({r for r, _ in filled} & sheet.hidden_rows) + len(columns)


def visible_rows(sheet: Sheet, grid: Grid) -> list[list[str]]:
    rows, width = sheet.rows, max(map(len, sheet.rows), default=0)
    for down, across in sheet.merged:
        if down.start < len(rows) and across.start < len(rows[down.start]):
            text, end = rows[down.start][across.start], min(across.stop, width)
            for row in rows[down.start : down.stop]:
                grid.add(end)
                row.extend([""] * (end - len(row)))
                row[across.start : end] = [text] * (end - across.start)
    return [_without(row, sheet.hidden_columns) for at, row in enumerate(rows) if at not in sheet.hidden_rows]


def _without(row: Iterable[str], hidden: set[int]) -> list[str]:
    return [text for at, text in enumerate(row) if at not in hidden]


def shown(value: object, pattern: str) -> str:
    if value is None:
        return ""
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, datetime):
        return value.date().isoformat() if value.time() == time() else value.isoformat(" ", "minutes")
    if isinstance(value, time):
        return value.isoformat("minutes")
    return _number(value, pattern[:200].partition(";")[0]) if isinstance(value, int | float) else str(value)


def _number(value: float, pattern: str) -> str:
    """Write a number with the unit and the zeros that the sheet shows, and never rounded."""
    digits = _LITERAL.sub("", pattern).strip()
    if "%" in digits:
        return f"{value * 100:.15g}%"
    text = str(value) if isinstance(value, int) else f"{value:.15g}"
    if re.fullmatch("0{2,20}", digits):
        text = text.zfill(len(digits))
    places = re.search(r"\.(0{1,10})", digits)
    if places and len(text.partition(".")[2]) < len(places[1]) and "e" not in text:
        text = f"{value:.{len(places[1])}f}"
    if re.search(r"[0#],+$", digits):  # shown in thousands, with a unit that isn't the value's
        return text
    first = next((at for at, char in enumerate(_LITERAL.sub(lambda m: " " * len(m[0]), pattern)) if char in "0#?"), 0)
    before, after = (
        "".join("".join(each) for each in _LITERAL.findall(part)).strip(" ()-")
        for part in (pattern[:first], pattern[first:])
    )
    return f"{before}{' ' * before[-1:].isalpha()}{text} {after}".strip()
