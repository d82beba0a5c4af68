"""HTML as the text that its reader would see, with quotes marked `>`, and tables and lists as `writing.py` has them.

One pass and no tree: a full HTML parser's repairs take quadratic time and memory on hostile nesting.
"""

import html
import re
from collections import Counter
from dataclasses import dataclass, replace

from journeyman.documents.html_tables import HtmlTable, Room
from journeyman.documents.limits import MAX_HTML_CHARS, MAX_HTML_NESTING, MAX_HTML_TAGS, within
from journeyman.documents.numbering import numeral
from journeyman.documents.writing import is_heading
from journeyman.language.forward_marks import is_forward_mark

# Every branch also accepts the end of the text, so nothing is scanned twice.
_MARKUP = re.compile(
    r"""<!--.*?(?:-->|\Z)
      | <(?P<raw>script|style|title|xml)(?=[\s>])(?P<inside>.*?)(?:</(?P=raw)\s*+>|\Z)
      | <[!?][^>]*+>?
      | <(?P<end>/?)(?P<tag>[a-z][^\s/>]*+)(?P<attributes>(?:[^>=]++|=\s*+(?:"[^"]*+"?|'[^']*+'?)?)*+)>?""",
    re.I | re.S | re.X,
)
_ATTRIBUTE = re.compile(r"""([^\s=/]++)(?:\s*+=\s*+(?:"([^"]*+)"?|'([^']*+)'?|(\S*+)))?""")
_HIDING = re.compile(r"(?:^|;)(?:display:none|visibility:hidden|mso-hide:all|opacity:0(?:\.0++)?(?![.\d]))")
_FLATTENED = re.compile(r"(?:^|;)(?:max-)?(?:height|width):0(?![.\d])")
_FONT_SIZE = re.compile(r"(?:^|;)font-size:(?:(0(?:\.0++)?(?![.\d])|[01](?:\.\d++)?p[xt])|[^;])")
_BOLD = re.compile(r"font-weight:(?:bold|[6-9]00)")
_EMPTY = {"br", "hr", "img", "meta", "link", "input", "area", "base", "col", "wbr", "source", "embed"}
_PARAGRAPHS = {"p", "h1", "h2", "h3", "h4", "h5", "h6", "blockquote", "pre", "table", "ul", "ol"}
_BLOCKS = _PARAGRAPHS | {"div", "li", "tr", "dt", "dd", "section", "article", "header", "footer", "address", "center"}
_ENDS_BY_ITSELF = {"li": ("p", "li"), "td": ("p", "td", "th"), "th": ("p", "td", "th"), "tr": ("p", "td", "th", "tr")}
_SIGNATURES = {"gmail_signature", "moz-signature", "signature", "ms-outlook-mobile-signature"}
_QUOTE_CONTAINERS = {"gmail_quote", "yahoo_quoted", "protonmail_quote", "zmail_extra"}
_OUTLOOK_HISTORY = {"divrplyfwdmsg", "mail-editor-reference-message-container", "olk_src_body_section"}
_DEEPEST_QUOTE = 10


@dataclass(frozen=True)
class _Element:
    tag: str = ""
    hidden: bool = False
    tiny: bool = False
    """Unlike hiding, a child can undo it, and newsletter layouts rely on that."""
    verbatim: bool = False
    depth: int = 0
    spaced: bool = False
    link: str = ""
    container_from: int | None = None
    bold: bool = False


def html_to_text(source: str, *, forwarding: bool = False, as_document: bool = False) -> str:
    """Turn HTML into text. With `forwarding`, what Outlook puts below its rule is not marked as a quote.

    Headings and code are marked only `as_document`, since mail programs use those tags for their looks.
    """
    within(len(source), MAX_HTML_CHARS, "characters of HTML")
    within(source.count("<"), MAX_HTML_TAGS, "HTML tags")
    within(source.count("{") + source.count("}"), MAX_HTML_TAGS, "style rules")
    page = _Page(_hidden_by_style_sheets(source), forwarding, as_document)
    at = 0
    for found in _MARKUP.finditer(source):
        page.write(source[at : found.start()])
        at = found.end()
        if found["end"]:
            page.close(found["tag"].lower())
        elif found["tag"]:
            page.open(found["tag"].lower(), found["attributes"])
    page.write(source[at:])
    return page.text()


def _hidden_by_style_sheets(source: str) -> set[str]:
    """Return the selectors that always hide text. Rules under `@media` only swap one layout for its twin."""
    hidden: set[str] = set()
    for sheet in (found["inside"] for found in _MARKUP.finditer(source) if (found["raw"] or "").lower() == "style"):
        depth, selectors = 0, ""
        for text, brace in re.findall(r"([^{}]*+)([{}]|\Z)", sheet.partition(">")[2].lower().replace("<!--", "")):
            if brace == "{" and depth == 0:
                selectors = text
            elif brace == "}" and depth == 1 and _hides("".join(text.split())):
                hidden.update(selector.strip() for selector in selectors.split(","))
            depth = max(0, depth + (1 if brace == "{" else -1))
    return hidden


def _hides(style: str) -> bool:
    return bool(_HIDING.search(style) or ("overflow:hidden" in style and _FLATTENED.search(style)))


def _unescape(text: str) -> str:
    return html.unescape(re.sub(r"&#\d{10,}+;?", "", text))  # int() refuses very long numbers


class _Page:
    def __init__(self, hidden: set[str], forwarding: bool, as_document: bool) -> None:
        self._as_document = as_document
        self._hidden = hidden
        self._forwarding = forwarding
        self._stack = [_Element()]
        self._open: Counter[str] = Counter()
        self._lines: list[tuple[int, str]] = []
        self._line: list[str] = []
        self._in_history = False
        self._in_container = False
        self._tables: list[HtmlTable] = []
        self._room = Room()
        self._cell: list[str] = []
        self._all_bold = True
        self._lists: list[tuple[str, int]] = []
        """The form of each open list's numbers, and the next one."""
        self._marker = ""

    def write(self, source: str) -> None:
        element = self._stack[-1]
        if element.hidden or element.tiny or not source:
            return
        if self._tables:
            self._cell.append(words := _unescape(source))
            self._all_bold &= element.bold or not words.strip()
        if not element.verbatim:
            text = re.sub(r"[ \t\r\n]++", " ", _unescape(source))
            if text != " " or (self._line and not self._line[-1].endswith(" ")):
                self._line.append(text if self._line else text.lstrip(" "))
            return
        *whole, rest = _unescape(source).split("\n")
        for line in whole:
            self._line.append(line)
            self._end_line()
        self._line += [rest] if rest else []

    def open(self, tag: str, source: str) -> None:
        for sibling in _ENDS_BY_ITSELF.get(tag, ("p",) if tag in _BLOCKS else ()):
            if self._stack[-1].tag == sibling:
                self._pop()
        attributes = {name.lower(): "".join(value) for name, *value in reversed(_ATTRIBUTE.findall(source))}
        classes, id_ = attributes.get("class", "").lower().split(), attributes.get("id", "").lower()
        element = self._element(tag, attributes, classes, id_)
        if not element.hidden:
            self._lay_out(element)
            self._open_structure(tag, attributes)
            names = {name.removeprefix("x_") for name in (*classes, id_)}
            if names & _SIGNATURES and tag in _BLOCKS and self._lines[-1:] != [(element.depth, "-- ")]:
                self._lines.append((element.depth + self._in_history, "-- "))
            if names & _OUTLOOK_HISTORY and not self._forwarding:
                self._in_history = True
            if names & _QUOTE_CONTAINERS and tag == "div" and not self._in_container and not self._forwarding:
                element, self._in_container = replace(element, container_from=len(self._lines)), True
        if tag not in _EMPTY:
            self._stack.append(element)
            self._open[tag] += 1
            within(len(self._stack) - 1, MAX_HTML_NESTING, "levels of HTML inside HTML")

    def close(self, tag: str) -> None:
        while self._open[tag] and self._pop().tag != tag:
            pass

    def text(self) -> str:
        while len(self._stack) > 1:
            self._pop()
        self._break()
        lines = (f"{'>' * depth} {line}".rstrip() if depth else line for depth, line in self._lines)
        return re.sub(r"\n{3,}", "\n\n", "\n".join(lines)).strip("\n")

    def _element(self, tag: str, attributes: dict[str, str], classes: list[str], id_: str) -> _Element:
        parent = self._stack[-1]
        style = "".join(_unescape(attributes.get("style", "")).lower().split())
        size = _FONT_SIZE.search(style)
        selectors = [f"#{id_}", *(f"{prefix}.{name}" for name in classes for prefix in ("", tag[:20]))]
        hidden = tag == "template" or "hidden" in attributes or _hides(style) or not self._hidden.isdisjoint(selectors)
        # Gmail and Outlook also use blockquote to indent, and then take its border away.
        quotes = tag == "blockquote" and ("border:none" not in style or "border-left" in style or "type" in attributes)
        return _Element(
            tag,
            hidden=parent.hidden or hidden,
            tiny=bool(size[1]) if size else parent.tiny,
            verbatim=parent.verbatim or tag == "pre" or "white-space:pre" in style,
            depth=min(parent.depth + quotes, _DEEPEST_QUOTE),
            spaced=tag in _PARAGRAPHS and "msonormal" not in classes and "margin:0" not in style,
            bold=parent.bold or tag in ("b", "strong", "th", "thead") or bool(_BOLD.search(style)),
            link=_unescape(attributes.get("href", "")).strip() if tag == "a" else "",
        )

    def _lay_out(self, element: _Element) -> None:
        if element.tag == "br":
            self._end_line()
        elif element.tag == "hr":
            self._break()
            self._line.append("_" * 32)
            self._end_line()
        elif element.tag in _BLOCKS:
            self._break(spaced=element.spaced)
        elif element.tag in ("td", "th") and self._line:
            self._line.append(" " if self._line[-1].rstrip().endswith(":") else " | ")

    def _open_structure(self, tag: str, attributes: dict[str, str]) -> None:
        self._cell += [" "] * (bool(self._tables) and (tag in _BLOCKS or tag == "br"))
        if tag == "table":
            for outer in self._tables[-1:]:
                outer.is_layout = True
            self._tables.append(
                HtmlTable(len(self._lines), self._room, is_layout=attributes.get("role") == "presentation")
            )
        elif tag == "tr" and self._tables:
            self._tables[-1].open_row()
        elif tag in ("td", "th", "caption") and self._tables:
            self._tables[-1].open_cell(attributes)
            self._cell, self._all_bold = [], True
        elif tag in ("ol", "ul"):
            start = re.fullmatch(r"\d{1,6}", attributes.get("start", ""))
            self._lists.append((attributes.get("type", "1") if tag == "ol" else "", int(start[0]) if start else 1))
        elif tag == "li":
            form, number = self._lists.pop() if self._lists else ("", 1)
            self._lists += [(form, number + 1)] * bool(self._open["ol"] + self._open["ul"])
            self._marker = f"{numeral(number, form)}. " if form else "- "
            self._line = [self._marker]
        elif tag == "pre" and self._as_document:
            self._lines.append((0, "```"))

    def _close_structure(self, element: _Element) -> None:
        tag = element.tag
        if tag in ("td", "th", "caption") and self._tables:
            self._tables[-1].close_cell(" ".join("".join(self._cell).split()), strong=self._all_bold)
            self._cell = []
        elif tag == "table":
            table = self._tables.pop()
            if rows := table.lines():
                self._line = []
                self._lines[table.start :] = [(element.depth + self._in_history, row) for row in rows]
        elif tag in ("ol", "ul"):
            del self._lists[-1:]
        elif tag == "pre" and self._as_document:
            self._break()
            self._lines.append((0, "```"))
        elif self._as_document and re.fullmatch("h[1-6]", tag) and is_heading("".join(self._line)):
            self._line.insert(0, f"{'#' * int(tag[1])} ")

    def _pop(self) -> _Element:
        element = self._stack[-1]
        if not element.hidden:
            if self._line and re.fullmatch(r"https?://\S{1,200}", element.link):
                shown = "".join(self._line[-5:])[-400:]
                if element.link.partition("//")[2].rstrip("/") not in shown:
                    self._line.append(f" <{element.link}>")
                    self._cell += self._line[-1:] if self._tables else []
            self._close_structure(element)
            if element.tag in _BLOCKS:
                self._break(spaced=element.spaced)
        if element.container_from is not None:
            self._quote_container(element.container_from)
        self._open[element.tag] -= 1
        return self._stack.pop()

    def _quote_container(self, start: int) -> None:
        """Mark a container's lines as quoted, unless it holds a blockquote, around which are inline replies."""
        self._in_container = False
        lines = self._lines[start:]
        if not any(depth or is_forward_mark(line) for depth, line in lines):
            self._lines[start:] = [(1, line) for _, line in lines]

    def _break(self, *, spaced: bool = False) -> None:
        if self._line == [self._marker]:  # a list item's text comes in a block of its own
            return
        if self._line:
            self._end_line()
        if spaced and self._lines and self._lines[-1][1]:
            self._lines.append((0, ""))

    def _end_line(self) -> None:
        line = "".join(self._line).replace("\xa0", " ").rstrip()
        self._lines.append(
            (self._stack[-1].depth + self._in_history, "-- " if line == "--" and self._line[-1] != "--" else line)
        )
        self._line = []
