"""The visible sheets, rows and columns of an XLSX, with the values that were last calculated."""

import io
import re
import warnings
import zipfile
from contextlib import closing
from typing import Any
from xml.etree.ElementTree import iterparse

import openpyxl
from openpyxl.utils.cell import range_boundaries

from journeyman.documents.model import Document
from journeyman.documents.packages import Package
from journeyman.documents.sheets import Grid, Sheet, shown, workbook_text
from journeyman.documents.tables import cell

# It warns of each feature that it would lose on saving, and nothing is saved here.
warnings.filterwarnings("ignore", category=UserWarning, module=r"openpyxl\.")

_MOST_COLUMNS = 16_384
_STRICT = re.compile(rb"http://purl\.oclc\.org/ooxml/(\w+)/")


def checked_copy(package: Package) -> io.BytesIO:
    """Pack the checked parts again for openpyxl, which knows only the usual namespaces and not the Strict ones."""
    with zipfile.ZipFile(file := io.BytesIO(), "w") as checked:
        for name, xml in package.parts.items():
            checked.writestr(name, _STRICT.sub(rb"http://schemas.openxmlformats.org/\1/2006/", xml))
    return file


def read_xlsx(package: Package) -> Document:
    file = checked_copy(package)
    with closing(openpyxl.load_workbook(file, read_only=True, data_only=True, keep_links=False)) as book:
        grid = Grid()
        sheets = [_sheet(each, grid) for each in book.worksheets if each.sheet_state == "visible"]
        text, hidden = workbook_text(sheets, grid)
        return package.described(text, hidden + len(book.worksheets) - len(sheets))


def _sheet(source: Any, grid: Grid) -> Sheet:
    sheet = _laid_out(source, grid)
    source.reset_dimensions()  # the size that a sheet declares is often wrong
    for row in source.iter_rows():
        grid.add(len(row))
        sheet.rows.append(["" if each.value is None else _cell(each) for each in row])
    return sheet


def _cell(source: Any) -> str:
    return cell(shown(source.value, source.number_format or ""), strong=bool(source.font.b))


def _laid_out(source: Any, grid: Grid) -> Sheet:
    """Find what is hidden and what is merged. A read-only sheet tells neither."""
    sheet, number = Sheet(source.title), 0
    with source._get_source() as xml:
        for _, element in iterparse(xml):
            tag, get = element.tag.rpartition("}")[2], element.get
            hidden = get("hidden") in ("1", "true") or float(get("ht") or get("width") or 1) == 0
            if tag == "row":
                number = int(float(get("r") or number + 1))
                sheet.hidden_rows |= {number - 1} if hidden else set()
                element.clear()
            elif tag == "col" and hidden:
                columns = range(
                    max(int(get("min") or 1), 1) - 1, min(int(get("max") or get("min") or 1), _MOST_COLUMNS)
                )
                grid.add(len(columns))
                sheet.hidden_columns.update(columns)
            elif tag == "mergeCell":
                left, top, right, bottom = (each or 1 for each in range_boundaries(get("ref", "A1")))
                sheet.merged.append((range(top - 1, bottom), range(left - 1, right)))
    return sheet
