"""OpenDocument text, spreadsheets and slides, as LibreOffice saves them."""

from collections import defaultdict
from collections.abc import Iterator
from xml.etree.ElementTree import Element

from journeyman.documents import numbering
from journeyman.documents.limits import encrypted
from journeyman.documents.model import Block, Code, Document, Heading, Item, Paragraph, Start, Table
from journeyman.documents.packages import Package
from journeyman.documents.sheets import Grid, Sheet, visible_rows, workbook_text
from journeyman.documents.tables import cell
from journeyman.documents.writing import is_title, text_of, titled, words_of

_UNSEEN = {"tracked-changes", "annotation", "table-of-content", "title", "desc", "number", "ruby-text", "page-number"}
_MARKS = {"s": " ", "tab": "\t", "line-break": "\n"}
_CELLS = ("table-cell", "covered-table-cell")


def read_open_document(package: Package) -> Document:
    if b"encryption-data" in package.parts.get("META-INF/manifest.xml", b""):
        raise encrypted()
    content = package.xml("content.xml")
    reading = _Reading(package.xml("styles.xml"), content)
    if tables := content.findall("body/spreadsheet/table"):
        sheets = [reading.sheet(each) for each in tables if reading.setting(each, "display") != "false"]
        text, hidden = workbook_text(sheets, reading.grid)
        return package.described(text, hidden + len(tables) - len(sheets))
    return package.described(
        text_of(titled(block for body in content.findall("body") for block in reading.blocks(body)))
    )


class _Reading:
    def __init__(self, *roots: Element) -> None:
        self.grid = Grid()
        self._styles = {each.get("name"): each for root in roots for each in root.iter("style")}
        self._lists = {each.get("name"): list(each) for root in roots for each in root.iter("list-style")}
        self._outline = [level for root in roots for level in root.iter("outline-level-style")]
        self._counters = defaultdict[str | None, dict[int, int]](dict)
        self._cited: list[Element] = []
        self._slides = 0

    def setting(self, element: Element, name: str) -> str | None:
        styles = self._inherited(element)
        return next((each.get(name) for style in styles for each in style[:10] if name in each.attrib), None)

    def _inherited(self, element: Element) -> list[Element]:
        chain, name = list[Element](), element.get("style-name")
        while name in self._styles and len(chain) < 10:
            chain.append(self._styles[name])
            name = chain[-1].get("parent-style-name")
        return chain

    def blocks(self, parent: Element, *, in_cell: bool = False) -> Iterator[Block]:
        for element in parent:
            if element.tag in ("p", "h"):
                yield self._paragraph(element)
            elif element.tag == "list":
                yield from self._list(element, None, 0)
            elif element.tag == "table":
                yield Table(visible_rows(self.sheet(element), self.grid))
            elif element.tag == "page":
                self._slides += 1
                if self.setting(element, "visibility") != "hidden":
                    yield from (Start("Slide", str(self._slides)), *self.blocks(element))
            elif element.get("class") == "title":
                yield Heading(words_of(self.blocks(element)), 2)
            elif element.tag not in _UNSEEN and element.get("display") != "none":
                yield from self.blocks(element, in_cell=in_cell)
            while self._cited and not in_cell:
                yield Paragraph(f"Note: {words_of(self.blocks(self._cited.pop(0), in_cell=True))}")

    def _paragraph(self, element: Element, marker: str | None = None) -> Block:
        text, styles = self._text(element), {each.get("name") for each in self._inherited(element)}
        if "Title" in styles:
            return Heading(text, 1)
        if element.tag == "h":
            level = min(int(element.get("outline-level", 1)), 10)
            marker = self._number(self._outline, "outline", level - 1) if marker is None else marker
            return Heading(f"{marker.strip('-')} {text}", level + 1)
        if "Preformatted_20_Text" in styles:
            return Code(text)
        return Heading(text, 6) if not marker and self._is_bold(element) and is_title(text) else Paragraph(text)

    def _list(self, element: Element, style: str | None, depth: int) -> Iterator[Block]:
        style = element.get("style-name", style)
        if not depth and element.get("continue-numbering") != "true" and "continue-list" not in element.attrib:
            self._counters[style].clear()
        for item in element:
            if start := item.get("start-value"):
                self._counters[style][depth] = int(start) - 1
            for at, child in enumerate(item):
                if child.tag == "list":
                    yield from self._list(child, style, depth + 1)
                elif at or item.tag != "list-item":
                    yield self._paragraph(child, "")
                else:
                    marker = self._number(self._lists.get(style, []), style, depth) or "-"
                    block = self._paragraph(child, marker)
                    yield Item(block.text, marker, depth) if isinstance(block, Paragraph) else block

    def _number(self, levels: list[Element], style: str | None, depth: int) -> str:
        if depth >= len(levels) or not (level := levels[depth]).get("num-format"):
            return ""
        counters = self._counters[style]
        numbering.count(counters, depth, int(level.get("start-value", 1)))
        shown = range(max(depth + 1 - int(level.get("display-levels", 1)), 0), depth + 1)
        number = ".".join(numbering.numeral(counters.get(at, 1), levels[at].get("num-format", "")) for at in shown)
        return f"{level.get('num-prefix', '')}{number}{level.get('num-suffix', '')}".strip()

    def _text(self, element: Element) -> str:
        if element.tag == "note":
            self._cited += element.findall("note-body")
        if element.tag in _UNSEEN or element.tag == "note" or self.setting(element, "display") == "none":
            return ""
        inner = "".join(self._text(each) + "\n" * (each.tag == "p") + (each.tail or "") for each in element)
        return _MARKS.get(element.tag) or (element.text or "") + inner

    def _is_bold(self, element: Element) -> bool:
        if self.setting(element, "font-weight") == "bold":
            return True
        loose = "".join([element.text or "", *(each.tail or "" for each in element)])
        return len(element) > 0 and not loose.strip() and all(map(self._is_bold, element))

    def sheet(self, table: Element) -> Sheet:
        """Read a table. Empty rows and cells are stored as repeats up to the sheet's edge, and aren't spelled out."""
        sheet, column, empty = Sheet(table.get("name", "")), 0, 0
        for each in _parts(table, "table-column"):
            columns = range(column, column := min(column + int(each.get("number-columns-repeated", 1)), 16_384))
            sheet.hidden_columns.update(columns if each.get("visibility", "visible") != "visible" else ())
        for row in _parts(table, "table-row"):
            cells, repeats = self._row(row, sheet, len(sheet.rows) + empty), int(row.get("number-rows-repeated", 1))
            if not cells:
                empty += repeats
                continue
            self.grid.add(empty + repeats * len(cells))
            sheet.rows += [*([] for _ in range(empty)), *(list(cells) for _ in range(repeats))]
            if row.get("visibility", "visible") != "visible":
                sheet.hidden_rows.update(range(len(sheet.rows) - repeats, len(sheet.rows)))
            empty = 0
        return sheet

    def _row(self, row: Element, sheet: Sheet, top: int) -> list[str]:
        cells: list[str] = []
        empty = 0
        for each in (each for each in row if each.tag in _CELLS):
            repeats = max(int(each.get("number-columns-repeated", 1)), 1)
            text = each.get("date-value", "").removesuffix("T00:00:00") or words_of(self.blocks(each, in_cell=True))
            if not text or each.tag != "table-cell":
                empty += repeats
                continue
            self.grid.add(empty + repeats)
            left = len(cells) + empty
            cells += [""] * empty + [cell(text, strong=self._is_bold(each))] * repeats
            down, across = (int(each.get(f"number-{way}-spanned", 1)) for way in ("rows", "columns"))
            if down * across > 1:
                sheet.merged.append((range(top, top + down), range(left, left + across)))
            empty = 0
        return cells


def _parts(table: Element, tag: str) -> Iterator[Element]:
    """Yield a table's rows or columns, through their groups."""
    for each in table:
        if each.tag == tag:
            yield each
        elif each.tag.endswith(("-group", "-rows", "-columns")):
            yield from _parts(each, tag)
