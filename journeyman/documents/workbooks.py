"""The visible sheets, rows and columns of an XLSX, with the values that were last calculated."""

import re
import warnings
from collections.abc import Iterator
from contextlib import closing
from datetime import datetime, time
from typing import IO, Any
from xml.etree.ElementTree import iterparse

import openpyxl

from journeyman.documents.contents import paragraphs
from journeyman.documents.limits import MAX_GRID, document_within
from journeyman.documents.tables import rows_as_text

# It warns of each feature that it would lose on saving, and nothing is saved here.
warnings.filterwarnings("ignore", category=UserWarning, module=r"openpyxl\.")

_MOST_COLUMNS = 16_384
_TRUE = ("1", "true")


def read_xlsx(file: IO[bytes]) -> tuple[str, int]:
    """Return a workbook's text, and how many hidden sheets, rows and columns with content were left out."""
    with closing(openpyxl.load_workbook(file, read_only=True, data_only=True, keep_links=False)) as book:
        visible = [sheet for sheet in book.worksheets if sheet.sheet_state == "visible"]
        left_out: set[tuple[str, str, int]] = set()
        return paragraphs(_sheets(visible, left_out)), len(book.worksheets) - len(visible) + len(left_out)


def _hidden(sheet: Any) -> tuple[set[int], bytearray]:
    """Return a sheet's hidden row numbers, and a flag for each column. A read-only sheet tells neither."""
    rows, columns, number = set[int](), bytearray(_MOST_COLUMNS + 1), 0
    with sheet._get_source() as source:
        for _, element in iterparse(source):
            tag, get = element.tag.rpartition("}")[2], element.get
            hidden = get("hidden") in _TRUE or float(get("ht") or get("width") or 1) == 0
            if tag == "row":
                number = int(float(get("r") or number + 1))
                rows |= {number} if hidden else set()
                element.clear()
            elif tag == "col" and hidden:
                first, last = max(int(get("min") or 1), 1), min(int(get("max") or get("min") or 1), _MOST_COLUMNS)
                columns[first : last + 1] = b"\1" * (last + 1 - first)
    return rows, columns


def _sheets(sheets: list[Any], left_out: set[tuple[str, str, int]]) -> Iterator[str]:
    grid = 0
    for sheet in sheets:
        sheet.reset_dimensions()  # the size that a sheet declares is often wrong
        hidden_rows, hidden_columns = _hidden(sheet)
        rows = []
        for row in sheet.iter_rows():
            grid += len(row) or 1
            document_within(grid, MAX_GRID, "cells, counting the empty ones between them")
            shown = [_shown(cell) for cell in row]
            for at, cell in enumerate(row):
                if shown[at] and (cell.row in hidden_rows or any(hidden_columns[cell.column : cell.column + 1])):
                    line = ("row", cell.row) if cell.row in hidden_rows else ("column", cell.column)
                    left_out.add((sheet.title, *line))
                    shown[at] = ""
            rows += [shown] if row else []
        # A row is found alone, and its sheet may be all that says which year or site it is for.
        named = len(sheets) > 1 and not re.fullmatch(r"Sheet ?\d*", sheet.title)
        yield from (f"{sheet.title} — {line}" if named else line for line in rows_as_text(rows))


def _shown(cell: Any) -> str:
    value = cell.value
    if value is None:
        return ""
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, datetime):
        return value.date().isoformat() if value.time() == time() else value.isoformat(" ", "minutes")
    if isinstance(value, time):
        return value.isoformat("minutes")
    return _number(value, cell.number_format or "") if isinstance(value, int | float) else str(value)


def _number(value: float, pattern: str) -> str:
    """Write a number with the unit and the zeros that the sheet shows, and never rounded."""
    pattern = pattern.partition(";")[0]
    if "%" in re.sub(r'"[^"]*"|\\.', "", pattern):
        return f"{value * 100:.15g}%"
    text = str(value) if isinstance(value, int) else f"{value:.15g}"
    if re.fullmatch("0{2,20}", pattern):
        return text.zfill(len(pattern))
    if (
        (places := re.search(r"\.(0{1,10})", pattern))
        and len(text.partition(".")[2]) < len(places[1])
        and "e" not in text
    ):
        text = f"{value:.{len(places[1])}f}"
    currency = re.search("[$€£¥]", pattern.replace("[$", "["))
    return f"{currency[0]}{text}" if currency else text
