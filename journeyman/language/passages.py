"""Cutting a text into sentences and passages. Both are spans, so that a quote is always exact."""

import re
from collections.abc import Iterator
from itertools import pairwise

from journeyman.language.locale_files import load

Span = tuple[int, int]
LONGEST_SENTENCE = 500
LONGEST_PASSAGE = 700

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


def sentences(text: str, within: Span | None = None) -> list[Span]:
    start, end = within or (0, len(text))
    ordinals = {match.end() for match in _ORDINAL.finditer(text, start, end)}
    cuts = [start, *(match.end() for match in _BREAK.finditer(text, start, end) if match.end() not in ordinals), end]
    return [piece for span in pairwise(cuts) for piece in _pieces(text, *span)]


def passages(text: str) -> list[Span]:
    spans: list[Span] = []
    for start, end in sentences(text):
        if spans and end - spans[-1][0] <= LONGEST_PASSAGE:
            spans[-1] = (spans[-1][0], end)
        else:
            spans.append((start, end))
    return spans


def is_question(sentence: str) -> bool:
    return sentence.rstrip('"”’) ').endswith(("?", "？"))


def overlap(one: Span, other: Span) -> bool:
    return one[0] < other[1] and other[0] < one[1]


def flat(text: str) -> str:
    return " ".join(text.split())


def _pieces(text: str, start: int, end: int) -> Iterator[Span]:
    """The span without its outer white space, cut at a line or a word where it is too long for a sentence."""
    while start < end:
        stop = end
        if end - start > LONGEST_SENTENCE:
            limit = start + LONGEST_SENTENCE
            stop = next((cut for gap in "\n " if (cut := text.rfind(gap, start + 100, limit)) > 0), limit)
        piece = text[start:stop]
        if piece.strip():
            yield start + len(piece) - len(piece.lstrip()), start + len(piece.rstrip())
        start = stop


def located(text: str, quote: str) -> Span | None:
    """Where a quote stands in its text, however either is wrapped."""
    found = re.search(r"\s+".join(map(re.escape, quote.split())), text) if quote.strip() else None
    return found.span() if found else None
