"""CSV and TSV, as spreadsheets save them in any country."""

import csv
import io
import re
from collections import Counter
from itertools import islice

from journeyman.documents.limits import broken
from journeyman.documents.model import Document, Strong
from journeyman.documents.sheets import Grid, Sheet, workbook_text

_DECLARED = re.compile(r'\s*+"?sep=(.)"?[^\n]{0,100}\n', re.I)
_AS_TEXT = re.compile(r'="(.*)"')
"""How an export keeps a spreadsheet from dropping leading zeros."""


def read_delimited(source: str) -> Document:
    declared = _DECLARED.match(source)
    source = source[declared.end() :] if declared else source
    grid, sheet = Grid(), Sheet("")
    try:
        delimiter = declared[1] if declared else max("\t;|,", key=lambda each: _fit(source, each))
        reader = csv.reader(io.StringIO(source), delimiter=delimiter, skipinitialspace=True)
        for row in reader:
            grid.add(len(row))
            sheet.rows.append([_AS_TEXT.sub(r"\1", cell).strip() for cell in row])
    except csv.Error as error:
        raise broken(f"a quotation mark is never closed, or a cell is too long ({error})") from error
    if sheet.rows and sheet.rows[-1] and sheet.rows[-1][-1].count("\n") > 1 and source.count('"') % 2:
        raise broken(f"the quotation mark in row {len(sheet.rows)} is never closed")
    _mark_two_headings(sheet.rows)
    return Document(workbook_text([sheet], grid)[0])


def _mark_two_headings(rows: list[list[str]]) -> None:
    """Two columns of words could be labels and values, but an export starts with headings."""
    rows = [row for row in rows if any(row)]
    is_words = all(len(row) == 2 and all(row) and not re.search(r"\d", row[1]) for row in rows)
    if rows and is_words and rows[0][1].isalpha() and not rows[0][0].endswith(":"):
        rows[0][:] = map(Strong, rows[0])


def _fit(source: str, delimiter: str) -> int:
    """Count the rows of the commonest width. The library's sniffer is misled by titles and by decimal commas."""
    rows = islice(csv.reader(io.StringIO(source[:100_000]), delimiter=delimiter, skipinitialspace=True), 200)
    widths = Counter(len(row) for row in rows if len(row) > 1)
    return widths.total() + max(widths.values(), default=0)
