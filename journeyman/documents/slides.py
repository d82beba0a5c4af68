"""The slides of a PPTX in their order, with tables, the figures behind charts, and the speaker's notes."""

from collections.abc import Iterator
from itertools import zip_longest
from xml.etree.ElementTree import Element

from journeyman.documents.limits import MAX_CELLS, MAX_PAGES, document_within
from journeyman.documents.model import Block, Document, Heading, Item, Paragraph, Start, Strong, Table
from journeyman.documents.packages import Package
from journeyman.documents.tables import cell
from journeyman.documents.writing import text_of, words_of

_TRUE = ("1", "true")
_TITLES = {"ctrTitle": 1, "title": 2}
_ON_EVERY_SLIDE = ("sldNum", "dt", "ftr", "hdr", "sldImg")


def read_pptx(package: Package) -> Document:
    main = package.links("").get("officeDocument", "ppt/presentation.xml")
    links = package.links(main)
    names = dict.fromkeys(links[each.attrib["r:id"]] for each in package.xml(main).findall("sldIdLst/sldId"))
    document_within(len(names), MAX_PAGES, "slides")
    slides = [(str(number), name, package.xml(name)) for number, name in enumerate(names, 1)]
    shown = [each for each in slides if each[2].get("show", "1") in _TRUE]
    text = text_of(block for each in shown for block in _slide(package, *each))
    return package.described(text, len(slides) - len(shown))


def _slide(package: Package, number: str, name: str, slide: Element) -> Iterator[Block]:
    links = package.links(name)
    blocks = sorted(_shapes(package, links, slide), key=lambda each: not isinstance(each, Heading))
    if notes := words_of(_shapes(package, {}, _once(package, links.get("notesSlide", "")))):
        blocks.append(Paragraph(f"Notes: {notes}"))
    yield from [Start("Slide", number), *blocks] if blocks else ()


def _once(package: Package, name: str) -> Element:
    """Parse a part and drop it, so that a thousand links to one part don't cost a thousand times its size."""
    root = package.xml(name)
    package.parts.pop(name, None)
    return root


def _shapes(package: Package, links: dict[str, str], parent: Element) -> Iterator[Block]:
    for element in parent:
        about = element.find("*/cNvPr")
        if element.tag == "Fallback" or (about is not None and about.get("hidden") in _TRUE):
            continue
        if element.tag == "sp":
            yield from _shape(element)
        elif element.tag == "tbl":
            yield Table(_rows(element))
        elif element.tag == "chart":
            yield from _chart(_once(package, links.get(element.get("r:id", ""), "")))
        elif element.tag == "relIds":  # SmartArt
            drawing = _once(package, links.get(element.get("r:dm", ""), ""))
            yield from (Item(_text(each)) for each in drawing.iter("p"))
        else:
            yield from _shapes(package, links, element)


def _shape(shape: Element) -> Iterator[Block]:
    placeholder = shape.find("nvSpPr/nvPr/ph")
    kind = "box" if placeholder is None else placeholder.get("type", "body")
    paragraphs = [each for each in shape.iter("p") if _text(each).strip()]
    if kind in _TITLES:
        yield Heading(" ".join(map(_text, paragraphs)), _TITLES[kind])
    elif kind not in _ON_EVERY_SLIDE:
        number = 0
        for each in paragraphs:
            depth = int(next((style.get("lvl", 0) for style in each.findall("pPr")), 0))
            if (counted := each.find("pPr/buAutoNum")) is not None and not depth:
                number = number + 1 if number else int(counted.get("startAt", 1))
                yield Item(_text(each), f"{number}.")
            elif depth or each.find("pPr/buChar") is not None:
                yield Item(_text(each), depth=depth)
            else:
                yield Paragraph(_text(each))


def _text(paragraph: Element) -> str:
    return "".join(" " if each.tag == "br" else each.text or "" for each in paragraph.iter() if each.tag in ("t", "br"))


def _rows(table: Element) -> list[list[str]]:
    document_within(sum(1 for _ in table.iter("tc")), MAX_CELLS, "cells")
    rows: list[list[str]] = []
    for row in table.findall("tr"):
        cells: list[str] = []
        for at, each in enumerate(row.findall("tc")):
            if each.get("hMerge") in _TRUE and cells:
                cells.append(cells[-1])
            elif each.get("vMerge") in _TRUE and rows and at < len(rows[-1]):
                cells.append(rows[-1][at])
            else:
                bold = [run.find("rPr[@b='1']") is not None for run in each.iter("r")]
                cells.append(cell(" ".join(map(_text, each.iter("p"))), strong=all(bold)))
        rows.append(cells)
    return rows


def _chart(chart: Element) -> Iterator[Block]:
    yield from (Paragraph(_text(each)) for each in chart.findall("chart/title//p"))
    columns: list[list[str]] = []
    for series in chart.iter("ser"):
        names, figures = (
            {point.get("idx"): point.findtext("v", "") for point in series.findall(f"{part}//pt")}
            for part in ("cat", "val")
        )
        columns = columns or [[Strong("Category"), *names.values()]]
        columns.append([Strong(series.findtext("tx//v", "Value")), *(figures.get(at, "") for at in names)])
        document_within(len(columns) * len(columns[0]), MAX_CELLS, "cells")
    yield Table([list(row) for row in zip_longest(*columns, fillvalue="")])
