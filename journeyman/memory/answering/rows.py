"""Chooses the row of a table that a question is about, and the cell that it asks for.

A reader model can't tell rows apart, since they differ only in a name or a figure. So code does it.
"""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import pairwise
from typing import Literal, NamedTuple

from journeyman.language.detection import language_of
from journeyman.language.outline import Outline, Span, cells_in, is_row
from journeyman.language.ranges import figures_in, in_unit_of, ranges_in
from journeyman.language.terms import counted, terms

MOST_ROWS = 3
NAME = re.compile(r"(?<=[a-z,] )[A-Z]\w+")
_YEAR = re.compile(r"\b20\d\d\b")
Match = Literal["exact", "close", "named", "guessed"]
"""It has all of the question's words, or half of them, or only one that singles it out, or not even that."""


class Part(NamedTuple):
    """A part of a source that is read alone."""

    span: Span
    under: str = ""
    """The headings, sheet name and lead-in that it stands under."""
    match: Match | None = None
    """Only for a row or a clause."""
    answer: Span | None = None
    """The cell that is asked for."""
    figure: str = ""
    """The question's figure, if that falls in the row's range."""


class _Row:
    def __init__(self, text: str, span: Span, under: str, asked: set[str]) -> None:
        self.span, self.under, self.table = span, under, text.rfind("\n\n", 0, span[0])
        self.caption, self.cells = cells_in(text, span)
        self.headings = [set(terms(each.heading)) for each in self.cells]
        # What a row is known by: its values, or its label where it has just one.
        keys = [each.heading if len(self.cells) == 1 else each.value for each in self.cells]
        self.keys = [terms(each) for each in keys]
        initials = ["".join(re.findall(r"\b[A-Z]", each)).lower() for each in keys if 1 < len(each.split()) < 5]
        self.named = {term for key in self.keys if asked.issuperset(key) for term in key}
        """The question's words that name one of its cells in full."""
        self.named |= asked & {each for each in initials if len(each) > 1}
        self.known_by = self.named | asked & counted(" ".join(keys)).keys()
        self.own = self.named | asked & counted(" ".join(f"{c.heading} {c.value}" for c in self.cells)).keys()
        self.context = asked & counted(f"{under} {self.caption}").keys()
        self.ranges = ranges_in(self.cells)
        self.figure = ""
        """The question's figure, if that falls in this row's range."""


def best_rows(
    text: str, outline: Outline, spans: Sequence[Span], question: str, context: str, known: str
) -> list[Part]:
    """`context` is what else the asker wrote, and `known` what holds for the whole source, such as its subject."""
    asked, hinted = set(terms(question)), set(terms(context))
    rows = [_Row(text, span, ". ".join(outline.at(span[0]).names), asked) for span in spans]
    sizes, holding = Counter(row.table for row in rows), Counter((row.table, term) for row in rows for term in row.own)

    def hints(row: _Row) -> int:
        return sum(len(key) for key in row.keys if hinted.issuperset(key))

    def score(row: _Row) -> tuple[int, ...]:
        return len(row.own | row.context) + 2 * bool(row.figure), len(row.named), len(row.own), hints(row)

    rows = _in_range(rows, question)
    top, is_english = max(map(score, rows), default=None), bool(rows) and language_of(f"{context} {question}") == "en"
    best, parts = [row for row in rows if score(row) == top], []
    for row in best[: MOST_ROWS if is_english else 2 * MOST_ROWS]:
        missing = asked - row.own - row.context - set(terms(f"{known} {row.figure}"))
        is_singled_out = len(best) <= MOST_ROWS and bool(
            row.figure
            or any(holding[row.table, term] < max(sizes[row.table], 2) for term in row.known_by)
            or (hints(row) and not missing)
        )
        if is_english and _is_another(row, question, missing, is_singled_out):
            continue
        answer = _cell_asked_for(row, asked)
        match: Match = "guessed"
        if is_singled_out:
            is_whole = answer and not missing and len(asked) > 1
            match = "exact" if is_whole else "close" if 2 * len(missing) <= len(asked) else "named"
        parts.append(Part(row.span, f"{row.under}. {row.figure}".strip(". "), match, answer, row.figure))
    return parts


def is_another_row(text: str, span: Span, question: str) -> bool:
    """Tell whether a statement is a table's row that the question doesn't name."""
    return is_row(text, span[0]) and not _Row(text, span, "", set(terms(question))).named


def _is_another(row: _Row, question: str, missing: set[str], is_singled_out: bool) -> bool:
    """Tell whether a row is about something else than the question: another name, year or thing of that kind."""
    if missing & set(_YEAR.findall(question)) and _YEAR.search(
        " ".join([row.under, row.caption, *(c.heading for c in row.cells)])
    ):
        return True
    if len(row.cells) == 1:  # the question may have another word for its label, but not for what it all is about
        return bool(missing & set(terms(" ".join(NAME.findall(question))))) and not row.named
    if not is_singled_out:
        return bool(missing)
    # "Copper pipe" is not the row of the "Copper funnel".
    pairs = [(one, other) for one, other in pairwise(" ".join(terms(word)) for word in question.split())]
    return not (row.named or row.figure) and any(
        (one == first and other in missing) or (other == second and one in missing)
        for key in row.keys
        if len(key) < 5
        for first, second in pairwise(key)
        if not row.own.issuperset((first, second))
        for one, other in pairs
    )


def _ranged_words(row: _Row) -> str:
    """Give the cells that hold a range, with their headings, where its unit may stand."""
    cells = [each for each in row.cells if ranges_in([each])]
    return " ".join(f"{each.heading} {each.value}" for each in cells)


def _in_range(rows: list[_Row], question: str) -> list[_Row]:
    """Of the rows that give ranges, keep those that hold the question's figure. "Up to" means the tightest."""
    ranged = Counter((row.table, heading) for row in rows for heading in row.ranges)
    figures = [
        written
        for written in figures_in(question)
        if not (_YEAR.fullmatch(written) and re.search(rf"\b(?:in|for|the) {written}\b", question))
    ]
    dropped: set[_Row] = set()
    for table, heading in (key for key, count in ranged.items() if count > 1 and figures):
        rivals = [row for row in rows if row.table == table and heading in row.ranges]
        # A table may give the same ranges for several things, of which the question names one.
        naming = {row: len([term for term in row.named if not term[0].isdigit()]) for row in rivals}
        most = max(naming.values())
        fits = [
            ((span.high - figure, figure - span.low), written, row)
            for row in rivals
            for written in figures
            for figure in [in_unit_of(_ranged_words(row), question, written)]
            if (span := row.ranges[heading]).holds(figure) and naming[row] == most
        ]
        tightest = min((fit for fit, _, _ in fits), default=None)
        for fit, written, row in fits:
            row.figure = written if fit == tightest else row.figure
        dropped.update(row for row in rivals if not row.figure and (fits or not naming[row]))
    return [row for row in rows if row not in dropped]


def _cell_asked_for(row: _Row, asked: set[str]) -> Span | None:
    """Find the one cell whose heading the question has most of, and whose value it doesn't give itself."""
    scores = sorted(
        (len(heading & asked), cell.span)
        for cell, heading, key in zip(row.cells, row.headings, row.keys, strict=True)
        if heading & asked and (len(row.cells) == 1 or asked.isdisjoint(key))
        if not (row.figure and (cell.heading in row.ranges or ("" in row.ranges and ranges_in([cell]))))
    )
    return scores[-1][1] if scores and (len(scores) == 1 or scores[-1][0] > scores[-2][0]) else None
