"""The body of a DOCX as it reads with its tracked changes accepted."""

from collections.abc import Iterator
from typing import IO, Any

import docx
from docx.oxml.ns import qn

from journeyman.documents.contents import paragraphs
from journeyman.documents.limits import MAX_BODY_CHARS, MAX_CELLS, document_within
from journeyman.documents.tables import rows_as_text

_PARAGRAPH, _TABLE, _ROW, _CELL, _RUN, _TEXT, _VALUE = map(qn, ("w:p", "w:tbl", "w:tr", "w:tc", "w:r", "w:t", "w:val"))
_MARKS = {qn("w:tab"): "\t", qn("w:br"): "\n", qn("w:cr"): "\n", qn("w:noBreakHyphen"): "-"}
# A text box is stored twice, the second time for old versions of Word.
_UNSEEN = {
    *map(qn, ("w:del", "w:moveFrom", "w:pPr")),
    "{http://schemas.openxmlformats.org/markup-compatibility/2006}Fallback",
}
_MOST_COLUMNS = 63


def read_docx(file: IO[bytes]) -> str:
    """Read a DOCX by its elements, since the library's paragraphs leave out insertions, controls and text boxes."""
    body = docx.Document(file).element.body
    document_within(sum(1 for _ in body.iter(_CELL)), MAX_CELLS, "cells")
    return paragraphs(_blocks(body))


def _blocks(parent: Any) -> Iterator[str]:
    for block in _within(parent, _PARAGRAPH, _TABLE):
        if block.tag == _TABLE:
            yield from rows_as_text(_rows(block))
        elif (text := _text(block)).strip():
            style = _setting(block, "w:pPr", "w:pStyle") or ""
            listed = style.startswith("List") or _setting(block, "w:pPr", "w:numPr") is not None
            yield f"- {text}" if listed else text


def _within(parent: Any, *tags: str) -> Iterator[Any]:
    """Yield the nearest elements with these tags, through whatever wraps them."""
    for child in parent:
        if child.tag in tags:
            yield child
        elif child.tag not in _UNSEEN:
            yield from _within(child, *tags)


def _setting(element: Any, group: str, name: str) -> str | None:
    found = element.find(f"{qn(group)}/{qn(name)}")
    return None if found is None else str(found.get(_VALUE, ""))


def _text(paragraph: Any) -> str:
    runs = (run for run in _within(paragraph, _RUN) if _setting(run, "w:rPr", "w:vanish") in (None, "0", "false"))
    return "".join(
        f"\n{_text(piece)}\n" if piece.tag == _PARAGRAPH else _MARKS.get(piece.tag) or piece.text or ""
        for run in runs
        for piece in _within(run, _TEXT, _PARAGRAPH, *_MARKS)
    )


def _rows(table: Any) -> list[list[str]]:
    rows: list[list[str]] = []
    size = 0
    for row in _within(table, _ROW):
        cells = [""] * min(int(_setting(row, "w:trPr", "w:gridBefore") or 0), _MOST_COLUMNS)
        for cell in _within(row, _CELL):
            merged = rows and _setting(cell, "w:tcPr", "w:vMerge") in ("", "continue")
            text = "".join(rows[-1][len(cells) : len(cells) + 1]) if merged else paragraphs(_blocks(cell))
            document_within(size := size + len(text), MAX_BODY_CHARS, "characters of text")
            cells += [text] + [""] * (min(int(_setting(cell, "w:tcPr", "w:gridSpan") or 1), _MOST_COLUMNS) - 1)
        rows.append(cells)
    return rows
