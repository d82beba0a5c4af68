"""Cutting a text into sentences and passages. Both are spans, so that a quote is always exact."""

import re
from collections.abc import Iterator
from itertools import pairwise

from journeyman.language.locale_files import load
from journeyman.language.outline import blocks_in

Span = tuple[int, int]
LONGEST_SENTENCE = 500
LONGEST_PASSAGE = 700
LONGEST_ROW = 1_000
GAP = " […] "
"""Stands in a quote for what is left out between a lead-in and its item."""

_BREAK = re.compile(
    r"(?<=[.!?])(?<!\be\.g\.)(?<!\bi\.e\.)(?<!\bvs\.)(?<!\bMr\.)(?<!\bMs\.)(?<!\bMrs\.)"
    r"(?<!\bDr\.)(?<!\bProf\.)(?<!\bNo\.)(?<!\n\d\.)[\"”’)]?\s"
    r"|(?<=[。！？])"
    r"|\n[ \t]*\n"
    r"|\n(?=[ \t]{0,8}(?:[-*•]|\d{1,2}[.)])\s)"
)
_MONTHS = "|".join(" ".join(load("de", "times")["values"]["month"].values()).split())
_ORDINAL = re.compile(rf"\b(?:am|de[mnrs]|zu[mr]|vom|bis|ab|jede[nm]) \d\d?\.\s|\b\d\d?\.\s(?=(?:{_MONTHS})\b)", re.I)
"""German writes "the 4th" as "4.", which ends no sentence."""
_NUMBER = re.compile(r"^[ \t]{0,8}(?:\d{1,3}(?:\.\d{1,3})*|[a-z]|[ivx]{2,4})\. ", re.M)
"""Nor does the number of a clause."""


def sentences(text: str, within: Span | None = None) -> list[Span]:
    """Cut a text into sentences. A heading, a table's row and a block of code each count as one."""
    return [span for _, span in _units(text, *(within or (0, len(text))))]


def _units(text: str, start: int, end: int) -> Iterator[tuple[str, Span]]:
    for kind, whole, words in blocks_in(text, start, end):
        yield from (("prose", span) for span in _sentences(text, start, whole[0]))
        yield from ((kind, span) for span in _pieces(text, *words, LONGEST_ROW if kind == "row" else LONGEST_SENTENCE))
        start = whole[1]
    yield from (("prose", span) for span in _sentences(text, start, end))


def _sentences(text: str, start: int, end: int) -> list[Span]:
    ordinals = {match.end() for each in (_ORDINAL, _NUMBER) for match in each.finditer(text, max(start - 12, 0), end)}
    cuts = [start, *(match.end() for match in _BREAK.finditer(text, start, end) if match.end() not in ordinals), end]
    return [piece for span in pairwise(cuts) for piece in _pieces(text, *span)]


def passages(text: str) -> list[Span]:
    """Cut a text into passages, none of which goes on past a heading or the start of a page, slide or sheet."""
    spans: list[Span] = []
    last = "start"
    for kind, (start, end) in _units(text, 0, len(text)):
        if kind in ("start", "heading") or last == "start" or end - spans[-1][0] > LONGEST_PASSAGE:
            spans += [(start, end)] * (kind != "start")
        else:
            spans[-1] = (spans[-1][0], end)
        last = kind
    return spans


def is_question(sentence: str) -> bool:
    return sentence.rstrip('"”’) ').endswith(("?", "？"))


def overlap(one: Span, other: Span) -> bool:
    return one[0] < other[1] and other[0] < one[1]


def flat(text: str) -> str:
    return " ".join(text.split())


def _pieces(text: str, start: int, end: int, longest: int = LONGEST_SENTENCE) -> Iterator[Span]:
    """The span without its outer white space, cut at a line or a word where it is too long for a sentence."""
    while start < end:
        stop = end
        if end - start > longest:
            limit = start + longest
            stop = next((cut for gap in "\n " if (cut := text.rfind(gap, start + 100, limit)) > 0), limit)
        piece = text[start:stop]
        if piece.strip():
            yield start + len(piece) - len(piece.lstrip()), start + len(piece.rstrip())
        start = stop


def located(text: str, quote: str) -> Span | None:
    """Where a quote stands in its text, however either is wrapped."""
    quote = quote.rpartition(GAP)[2]
    found = re.search(r"\s+".join(map(re.escape, quote.split())), text) if quote.strip() else None
    return found.span() if found else None
