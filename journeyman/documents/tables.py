"""A table as one paragraph for each row, with its headings: a row that a search finds must make sense alone."""

import re
from collections.abc import Iterator, Sequence
from itertools import zip_longest

from journeyman.documents.limits import MAX_BODY_CHARS, document_within

_TOP = 20
_YEAR_OR_DAY = re.compile(r"(?:19|20)\d\d(?:-\d\d-\d\d)?")


def rows_as_text(rows: Sequence[Sequence[str]]) -> Iterator[str]:
    """Yield each row as text. A cell that is stored once may stand in every row, so each use counts to the limit."""
    document_within(sum(len(cell) for row in rows for cell in row), MAX_BODY_CHARS, "characters of text")
    size = 0
    for line in _lines(rows):
        document_within(size := size + len(line), MAX_BODY_CHARS, "characters of text")
        yield line


def _lines(rows: Sequence[Sequence[str]]) -> Iterator[str]:
    filled = [cells for row in rows if any(cells := [" ".join(cell.split()) for cell in row])]
    top = _heading_row(filled)
    for at, row in enumerate(filled):
        if top is None or at <= top:
            yield " | ".join(filter(None, row))
        elif row != filled[top]:  # a long table repeats its headings
            pairs = zip_longest(filled[top][: len(row)], row, fillvalue="")
            yield "; ".join(f"{heading.rstrip(':')}: {cell}" if heading else cell for heading, cell in pairs if cell)


def _heading_row(rows: list[list[str]]) -> int | None:
    """Find the headings: the first row about as wide as the table, since a title or a date may stand above it."""
    widths = [sum(map(bool, row)) for row in rows[:_TOP]]
    for at, width in enumerate(widths[: len(rows) - 1]):
        cells = list(filter(None, rows[at]))
        if width > 1 and width >= max(widths) - max(widths) // 4 - (not rows[at][0]) and not cells[0].endswith(":"):
            named = all(any(map(str.isalpha, cell)) or _YEAR_OR_DAY.fullmatch(cell) for cell in cells)
            return at if named else None
    return None
