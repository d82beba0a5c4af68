"""Writes each row of a table with its headings, as `| Heading: value; Heading: value`, so that it reads alone."""

from collections.abc import Iterator, Sequence
from itertools import groupby, pairwise

from journeyman.documents import table_headings as headings
from journeyman.documents.limits import MAX_BODY_CHARS, MAX_GRID, document_within
from journeyman.documents.model import Strong, Table
from journeyman.documents.table_headings import Row
from journeyman.outcomes import Refused

LONGEST_ROW = 600
"""A longer row goes on in a further line, which repeats its first cells."""
LONGEST_CAPTION = 80


def table_lines(table: Table) -> Iterator[str]:
    """Yield a table's lines. A cell that is stored once may stand in every row, so each use counts to the limit."""
    document_within(sum(len(cell) for row in table.rows for cell in row), MAX_BODY_CHARS, "characters of text")
    width = max((at + 1 for row in table.rows for at, cell in enumerate(row) if cell), default=0)
    document_within(width * len(table.rows), MAX_GRID, "cells, counting the empty ones between them")
    rows = [[*map(_tidy, row[:width]), *[""] * (width - len(row))] for row in table.rows]
    size = 0
    for side in _side_by_side(rows, width):
        for line in _lines(side, table.name):
            document_within(size := size + len(line), MAX_BODY_CHARS, "characters of text")
            yield line


def rows_within(rows: list[Row], room: int) -> str:
    """Write a table, or nothing if it would take more characters than there is room for."""
    try:
        text = "\n".join(table_lines(Table(rows))).strip()
    except Refused:
        return ""
    return text if len(text) <= room else ""


def _tidy(cell: str) -> str:
    return type(cell)(" ".join(cell.split()))


def _side_by_side(rows: list[Row], width: int) -> list[list[Row]]:
    """Split at empty columns, unless they only space out one table. Then both sides fill the same rows."""
    used = [any(row[at] for row in rows) for at in range(width)]
    runs = [list(run) for filled, run in groupby(range(width), used.__getitem__) if filled]
    sides = [[[row[at] for at in run] for row in rows] for run in runs]
    full = [[at for at, row in enumerate(side) if len(headings.values(row)) > 1] for side in sides]
    if all(full):
        tops = [side[filled[0]] for side, filled in zip(sides, full, strict=True)]
        if any(one != other for one, other in pairwise(full)) or len({top[0] for top in tops}) < len(tops):
            return sides
    return [[[cell for cell, kept in zip(row, used, strict=True) if kept] for row in rows]]


def _lines(rows: list[Row], name: str) -> Iterator[str]:
    parts = list(headings.parts_of(rows))
    captions = [next((each for each in reversed(part.above) if _is_caption(each)), "") for part in parts]
    for part, caption in zip(parts, captions, strict=True):
        yield from (f"\n{line}\n" for line in part.above)
        # A row is found alone, and its caption or sheet may be all that says which year or site it is for.
        lead = "".join(f"{each} — " for each in (name, caption if len(parts) > 1 else "") if each)
        for row in part.rows:
            yield from (f"| {lead}{'; '.join(cells)}" for cells in _in_lines(_cells(part.headings, row)))
        yield from [""] * (not part.above and part is not parts[-1])


def _is_caption(line: str) -> bool:
    return len(line) <= LONGEST_CAPTION and not line.endswith(".") and ": " not in line


def _cells(names: Sequence[str], row: Row) -> list[str]:
    if names:
        pairs = list(dict.fromkeys(zip(names, row, strict=True)))
    elif labelled := headings.labelled(row):
        pairs = labelled
    else:
        pairs = [("", cell) for cell in headings.values(row)]
    return [f"{name.rstrip(': ')}: {cell}" if name else cell for name, cell in pairs if cell]


def _in_lines(cells: list[str]) -> Iterator[list[str]]:
    keys = [cell for cell in cells[:2] if len(cell) <= LONGEST_CAPTION]
    line: list[str] = []
    size = 0
    for cell in cells:
        if size + len(cell) > LONGEST_ROW and len(line) > len(keys):
            yield line
            line, size = list(keys), sum(map(len, keys))
        line.append(cell)
        size += len(cell) + 2
    yield line


def cell(text: str, *, strong: bool) -> str:
    return Strong(text) if strong else text
