"""A DOCX as it reads with its tracked changes accepted, its numbers counted and its footnotes in place."""

import re
from collections import defaultdict
from collections.abc import Iterator
from xml.etree.ElementTree import Element

from journeyman.documents import numbering
from journeyman.documents.limits import MAX_BODY_CHARS, MAX_CELLS, document_within
from journeyman.documents.model import Block, Code, Document, Heading, Item, Paragraph, Table
from journeyman.documents.packages import Package
from journeyman.documents.tables import cell
from journeyman.documents.writing import is_title, text_of, titled, words_of

_MARKS = {"tab": "\t", "br": "\n", "cr": "\n", "noBreakHyphen": "-"}
# A text box is stored twice, the second time for old versions of Word.
_UNSEEN = {"del", "moveFrom", "pPr", "rPr", "Fallback", "rt"}
_EQUATION = {"sup": "^{}", "sub": "_{}", "num": "{}/", "den": "{}", "rad": "√{}"}
_OFF = (None, "0", "false", "off")
_MOST_COLUMNS = 63


def read_docx(package: Package) -> Document:
    main = package.links("").get("officeDocument", "word/document.xml")
    body = package.xml(main)
    document_within(sum(1 for _ in body.iter("tc")), MAX_CELLS, "cells")
    return package.described(text_of(titled(_Reading(package, main).blocks(body))))


class _Reading:
    def __init__(self, package: Package, main: str) -> None:
        links = package.links(main)
        styles, lists, footnotes, endnotes = (
            package.xml(links.get(kind, f"word/{kind}.xml"))
            for kind in ("styles", "numbering", "footnotes", "endnotes")
        )
        self._styles = {each.get("styleId"): each for each in styles.iter("style")}
        self._lists = {each.get("numId"): each for each in lists.findall("num")}
        self._kinds = {each.get("abstractNumId"): each for each in lists.findall("abstractNum")}
        self._notes = {(f"{each.tag}Reference", each.get("id")): each for each in (*footnotes, *endnotes)}
        self._counters = defaultdict[str | None, dict[int, int]](dict)
        self._started: set[tuple[str | None, int]] = set()
        self._cited: list[Element] = []

    def blocks(self, parent: Element, *, in_cell: bool = False) -> Iterator[Block]:
        for element in _within(parent, "p", "tbl"):
            if element.tag == "tbl":
                yield Table(self._rows(element))
            else:
                yield self._paragraph(element, in_cell)
            # A note follows what cites it, where it is found with the words that it qualifies.
            while self._cited and not in_cell:
                yield Paragraph(f"Note: {words_of(self.blocks(self._cited.pop(0), in_cell=True))}")

    def _paragraph(self, paragraph: Element, in_cell: bool) -> Block:
        text, owners = self._text(paragraph), [paragraph, *self._inherited(_value(paragraph, "pPr/pStyle"))]
        if not text.strip() and paragraph.find("pPr/rPr/del") is not None:
            return Paragraph("")
        style = " ".join(_value(each, "name") or "" for each in owners[1:2]) or _value(paragraph, "pPr/pStyle") or ""
        style = style.lower()
        marker, depth = self._marker(owners)
        number = marker if marker != "-" else ""
        outline = _setting(owners, "pPr/outlineLvl") or "9"
        if in_cell and not text.strip():
            return Paragraph(number)
        if style == "title":
            return Heading(text, 1)
        if (named := re.fullmatch(r"heading ?(\d)", style)) or int(outline) < 9:
            return Heading(f"{number} {text}", int(named[1]) + 1 if named else int(outline) + 2)
        if re.search(r"\bcode\b|preformatted", style):
            return Code(text)
        if marker or style.startswith(("list b", "listb")):
            return Item(text, marker or "-", depth)
        if style.startswith("toc"):  # it only repeats the headings
            return Paragraph("")
        return Heading(text, 6) if _is_bold(paragraph) and is_title(text) else Paragraph(text)

    def _inherited(self, id: str | None) -> list[Element]:
        chain: list[Element] = []
        while id in self._styles and len(chain) < 10:
            chain.append(self._styles[id])
            id = _value(chain[-1], "basedOn")
        return chain

    def _marker(self, owners: list[Element]) -> tuple[str, int]:
        """Count a paragraph in its list, and return its number as Word shows it, and its depth."""
        id, depth = _setting(owners, "pPr/numPr/numId"), min(int(_setting(owners, "pPr/numPr/ilvl") or 0), 8)
        if (own := self._lists.get(id)) is None:
            return "" if id in (None, "0") else "-", depth
        kind = _value(own, "abstractNumId")
        defined = (*self._kinds.get(kind, own)[:20], *(each for override in own[:20] for each in override[:2]))
        levels = {int(each.get("ilvl", 0)): each for each in defined if each.tag == "lvl"}
        if depth not in levels or _value(levels[depth], "numFmt") == "bullet":
            return "-", depth
        counters, starts = self._counters[kind], {at: int(_value(each, "start") or 1) for at, each in levels.items()}
        restart = _value(own, f"lvlOverride[@ilvl='{depth}']/startOverride")
        if restart and (id, depth) not in self._started:
            self._started.add((id, depth))
            counters[depth] = int(restart) - 1
        numbering.count(counters, depth, starts[depth])

        def shown(place: re.Match[str]) -> str:
            at = int(place[1]) - 1
            in_digits = at not in levels or levels[depth].find("isLgl") is not None
            form = "" if in_digits else _value(levels[at], "numFmt") or ""
            return numbering.numeral(counters.setdefault(at, starts.get(at, 1)), form)

        return re.sub(r"%(\d)", shown, (_value(levels[depth], "lvlText") or "")[:100]).strip(), depth

    def _text(self, parent: Element) -> str:
        return "".join(self._piece(each) for each in parent if each.tag not in _UNSEEN)

    def _piece(self, element: Element) -> str:
        tag = element.tag
        if tag == "t":
            return element.text or ""
        if tag == "r" and _value(element, "rPr/vanish") not in _OFF:
            return ""
        if (note := self._notes.pop((tag, element.get("id")), None)) is not None:
            self._cited.append(note)
        if tag in _MARKS:
            return _MARKS[tag]
        text = self._text(element)
        if tag in _EQUATION and text:
            return _EQUATION[tag].format(text if text.isalnum() else f"({text})")
        if tag == "d":  # brackets in an equation
            opening, closing = _value(element, "dPr/begChr"), _value(element, "dPr/endChr")
            return f"{'(' if opening is None else opening}{text}{')' if closing is None else closing}"
        if tag == "nary":
            return f"{_value(element, 'naryPr/chr') or '∫'}{text}"
        return f"\n{text}\n" if tag == "p" else text

    def _rows(self, table: Element) -> list[list[str]]:
        rows: list[list[str]] = []
        size = 0
        for row in _within(table, "tr"):
            if row.find("trPr/del") is not None:
                continue
            cells = [""] * min(int(_value(row, "trPr/gridBefore") or 0), _MOST_COLUMNS)
            for each in _within(row, "tc"):
                if rows and _value(each, "tcPr/vMerge") in ("", "continue") and len(cells) < len(rows[-1]):
                    text = rows[-1][len(cells)]
                else:
                    strong = _value(row, "trPr/tblHeader") not in _OFF or _is_bold(each)
                    text = cell(words_of(self.blocks(each, in_cell=True)), strong=strong)
                document_within(size := size + len(text), MAX_BODY_CHARS, "characters of text")
                cells += [text] * min(int(_value(each, "tcPr/gridSpan") or 1), _MOST_COLUMNS)
            rows.append(cells)
        return rows


def _within(parent: Element, *tags: str) -> Iterator[Element]:
    """Yield the nearest elements with these tags, through whatever wraps them."""
    for child in parent:
        if child.tag in tags:
            yield child
        elif child.tag not in _UNSEEN:
            yield from _within(child, *tags)


def _is_bold(element: Element) -> bool:
    runs = [run for run in _within(element, "r") if (run.findtext("t") or "").strip()]
    return bool(runs) and all(_value(run, "rPr/b") not in _OFF for run in runs)


def _value(element: Element, path: str) -> str | None:
    found = element.find(path)
    return None if found is None else found.get("val", "")


def _setting(owners: list[Element], path: str) -> str | None:
    return next((value for each in owners if (value := _value(each, path)) is not None), None)
