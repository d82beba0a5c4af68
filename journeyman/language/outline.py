"""Reads the structure in a stored text: its headings, its pages, slides and sheets, its code and its tables' rows."""

import re
from bisect import bisect
from collections.abc import Iterator
from typing import Literal, NamedTuple

Span = tuple[int, int]
Kind = Literal["code", "row", "heading", "start"]
ROW = "| "

_BLOCK = re.compile(
    r"""^(?:(?P<code>[ ]{0,3}(?P<fence>```|~~~)[^`\n]*+(?:\n(?![ ]{0,3}(?P=fence)).*+)*+(?:\n.*+)?)
      | \|[ ](?P<row>\S.*+)
      | (?P<heading>\#{1,6}[ ]\S.*+|(?<![^\n]\n)[^\s>*-].{0,120}+\n(?:={3,}+|-{3,}+)[ ]*+$)
      | (?P<start>\[(?:Page|Slide|Sheet|File)[ ].{1,300}\]$))""",
    re.M | re.X,
)
_CELL = re.compile(r"(?:^|; )(?:(?P<heading>[^;]{1,150}?): )?(?P<value>.+?)(?=; [^;]{1,150}?: |$)")
_CAPTIONS = re.compile(r"(?:[^:;]{1,80}? — ){0,2}")


class Section(NamedTuple):
    start: int
    headings: tuple[str, ...] = ()
    parts: tuple[str, ...] = ()
    """Such as "Slide 3", after its file's name if that is in an archive."""

    @property
    def names(self) -> list[str]:
        """List the words that its text stands under. A page's or a slide's number says nothing of that."""
        named = (part.partition(" ")[2] for part in self.parts if part.startswith(("File", "Sheet")))
        return [*named, *self.headings]


class Cell(NamedTuple):
    heading: str
    value: str
    span: Span
    """Of its value."""


def blocks_in(text: str, start: int, end: int) -> Iterator[tuple[Kind, Span, Span]]:
    """Yield all but running text, each with its whole span and that of its words."""
    start -= len(ROW) if text.endswith(ROW, 0, start) and is_row(text, start) else 0
    kinds: tuple[Kind, ...] = ("code", "row", "heading", "start")
    for found in _BLOCK.finditer(text, start, end):
        kind = next(each for each in kinds if found[each])
        yield kind, found.span(), found.span(kind)


def is_row(text: str, at: int) -> bool:
    return text.startswith(ROW, text.rfind("\n", 0, at) + 1)


def heading_of(line: str) -> tuple[int, str]:
    """Give a heading's level and its words."""
    words, _, underline = line.partition("\n")
    if underline:
        return 1 + underline.startswith("-"), words.strip()
    return len(words) - len(words.lstrip("#")), words.strip("# ")


def cells_in(text: str, row: Span) -> tuple[str, list[Cell]]:
    """Give a row's caption and its cells."""
    words = text[slice(*row)]
    caption = found[0] if (found := _CAPTIONS.match(words)) else ""
    at = row[0] + len(caption)
    return caption.removesuffix(" — "), [
        Cell(each["heading"] or "", each["value"], (at + each.start("value"), at + each.end("value")))
        for each in _CELL.finditer(words[len(caption) :])
    ]


class Outline:
    def __init__(self, text: str) -> None:
        self.sections = [Section(0)]
        path: dict[int, str] = {}
        parts: tuple[str, ...] = ()
        titles = []
        for kind, (start, end), _ in blocks_in(text, 0, len(text)):
            if kind == "heading":
                level, words = heading_of(text[start:end])
                path = {at: each for at, each in path.items() if at < level} | {level: words}
                titles += [(start, words)] * (level == 1)
            elif kind == "start":
                part = text[start + 1 : end - 1]
                is_file = part.startswith("File")
                parts = (*(each for each in parts if each.startswith("File") and not is_file), part)
                if not part.startswith("Page"):  # a section goes on over a page's end, and a deck's title over all
                    path = {1: path[1]} if 1 in path and part.startswith("Slide") else {}
            else:
                continue
            self.sections.append(Section(start, tuple(path.values()), parts))
        is_first = len(titles) == 1 and text[: titles[0][0]].strip() in ("", "[Page 1]", "[Slide 1]")
        self.title: str = titles[0][1] if is_first else ""
        """Its only heading of the first level, if that comes first."""

    def at(self, position: int) -> Section:
        return self.sections[bisect(self.sections, position, key=lambda each: each.start) - 1]

    def location(self, position: int) -> str:
        """Say where in the document something stands, as in "Page 3, Expenses"."""
        section = self.at(position)
        parts = (each.removeprefix("File ") for each in section.parts)
        return ", ".join([*parts, *(each for each in section.headings[-1:] if each != self.title)])
