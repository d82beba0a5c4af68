"""The visible sheets, rows and columns of an XLS."""

import io
from typing import Any

import olefile
import xlrd

from journeyman.documents.limits import encrypted
from journeyman.documents.model import Document
from journeyman.documents.sheets import Grid, Sheet, shown, workbook_text
from journeyman.documents.tables import cell


def read_xls(data: bytes) -> Document:
    try:
        book = xlrd.open_workbook(
            file_contents=data, formatting_info=True, on_demand=True, ragged_rows=True, logfile=io.StringIO()
        )
    except xlrd.XLRDError as error:
        raise encrypted() if "encrypted" in str(error) else error from None
    grid, sheets = Grid(), []
    for number in range(book.nsheets):
        if not (source := book.sheet_by_index(number)).visibility:
            sheets.append(_sheet(book, source, grid))
        book.unload_sheet(number)
    text, hidden = workbook_text(sheets, grid)
    about = olefile.OleFileIO(io.BytesIO(data)).get_metadata()
    codec = "utf_8" if about.codepage in (65001, -535) else "cp1252"
    title, author = ((each or b"").decode(codec, "replace") for each in (about.title, about.author))
    return Document(text, title, author, about.last_saved_time, hidden + book.nsheets - len(sheets))


def _sheet(book: Any, source: Any, grid: Grid) -> Sheet:
    sheet = Sheet(
        source.name,
        merged=[(range(top, bottom), range(left, right)) for top, bottom, left, right in source.merged_cells],
        hidden_rows={at for at, row in source.rowinfo_map.items() if row.hidden},
        hidden_columns={at for at, column in source.colinfo_map.items() if column.hidden},
    )
    for row in source.get_rows():
        grid.add(len(row))
        sheet.rows.append(["" if each.value == "" else _cell(book, each) for each in row])
    return sheet


def _cell(book: Any, source: Any) -> str:
    value, style = source.value, book.xf_list[source.xf_index]
    if source.ctype == xlrd.XL_CELL_DATE:
        moment = xlrd.xldate_as_datetime(value, book.datemode)
        value = moment.time() if value < 1 else moment
    elif source.ctype == xlrd.XL_CELL_BOOLEAN:
        value = bool(value)
    elif source.ctype == xlrd.XL_CELL_ERROR:
        value = xlrd.error_text_from_code[value]
    pattern = book.format_map[style.format_key].format_str or ""
    return cell(shown(value, pattern), strong=book.font_list[style.font_index].weight > 500)
