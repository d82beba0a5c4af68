"""Narrows what a search found in one source to the rows, the clause or the sections that a question is about.

A reader model can't tell a table's rows apart, since they differ only in a name or a figure. So code chooses the row.
"""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from typing import Literal, NamedTuple

from journeyman.language.locale_files import table_words
from journeyman.language.outline import Outline, blocks_in, cells_in
from journeyman.language.passages import LONGEST_PASSAGE, Span
from journeyman.language.ranges import figures_in, ranges_in
from journeyman.language.statements import statements_in
from journeyman.language.terms import terms
from journeyman.memory.answering.quoting import introduction_to

MOST_ROWS = 3
AROUND = 4_000
"""How many characters on each side of a passage are searched for further rows of its table."""
_NAME = re.compile(r"(?<=[a-z,] )[A-Z]\w+")
Match = Literal["exact", "named", "guessed"]


class Part(NamedTuple):
    span: Span
    under: str = ""
    """The headings, sheet name and lead-in that it stands under."""
    match: Match | None = None
    """For a row or a clause: the question's words are all there, or single it out, or don't."""
    answer: Span | None = None
    """The cell that is asked for."""


def narrow(text: str, spans: Sequence[Span], question: str, known: str, *, every_passage: bool) -> list[Part]:
    """Choose the parts worth reading. `known` is what holds for the whole source, such as its subject."""
    outline = Outline(text)
    asked = set(terms(question))
    if clause := _clause(text, outline, question, known):
        return [clause]
    rows = {row: None for span in spans for row in _rows_near(text, span)}
    prose = [each for span in spans for each in _between_rows(text, span) if statements_in(text, each)]
    if len(outline.sections) == 1 and not (rows or every_passage):
        prose = prose[:1]
    parts = [Part(span, _under(text, outline, span)) for span in prose]
    parts += _best_rows([_Row(text, outline, span, asked) for span in rows], question, known)
    return [each for each in parts if not _is_beside_the_point(outline, each, asked)]


def _under(text: str, outline: Outline, span: Span) -> str:
    lead_in = introduction_to(text, span)
    before = [text[slice(*lead_in)]] if lead_in and text[lead_in[1] - 1] == ":" else []
    return ". ".join([*outline.at(span[0]).names, *before])


def _is_beside_the_point(outline: Outline, part: Part, asked: set[str]) -> bool:
    """Tell whether a part is under "Annual leave" where the question names "Sick leave", and the document has both."""
    section = outline.at(part.span[0])
    own = set(terms(" ".join(section.names)))
    last = set(terms(" ".join(section.names[-1:])))
    if not last & asked or last <= asked:
        return False
    others = (set(terms(each.names[-1])) for each in outline.sections[:500] if each.names)
    return any(other <= asked and other & last and not other <= own for other in others)


def _clause(text: str, outline: Outline, question: str, known: str) -> Part | None:
    """Find the numbered clause that a question names."""
    named = re.search(rf"(?:{table_words('clause')})\.? ?(\d+(?:\.\d+)*)", question, re.I)
    if not named:
        return None
    number = re.escape(named[1]) + (r"[.)]? " if "." in named[1] else r"(?:[.):] | (?-i:(?=[A-Z])))")
    pattern = rf"^[# ]*((?:(?:{table_words('clause')}) )?{number}.*)"
    found = list(re.finditer(pattern, text, re.M | re.I))
    if len(found) != 1:
        return None
    start, end = found[0].span(1)
    if len(found[0][1].split()) < 6 and not found[0][1].endswith("."):  # it is a heading
        following = re.match(r"\s+(?!#)(\S.*)", text[end : end + LONGEST_PASSAGE])
        end += following.end() if following else 0
    under = ". ".join(outline.at(start).names)
    names = set(terms(" ".join(_NAME.findall(question.replace(named[0], "")))))
    is_its = names <= set(terms(f"{known} {under} {text[:300]}"))
    return Part((start, min(end, start + LONGEST_PASSAGE)), f"{under}. {named[0]}", "exact") if is_its else None


def _rows_in(text: str, start: int, end: int) -> list[Span]:
    return [span for kind, _, span in blocks_in(text, start, end) if kind == "row"]


def _rows_near(text: str, span: Span) -> list[Span]:
    """List a passage's rows, and the others of their tables."""
    rows = _rows_in(text, *span)
    if not rows:
        return []
    first, last = rows[0][0], rows[-1][1]
    start = max(text.rfind("\n\n", 0, first), text.rfind("\n", 0, max(first - AROUND, 0)), 0)
    ends = (text.find("\n\n", last), text.find("\n", last + AROUND), len(text))
    return _rows_in(text, start, min(each for each in ends if each >= 0))


def _between_rows(text: str, span: Span) -> Iterable[Span]:
    start = span[0]
    for kind, whole, _ in blocks_in(text, *span):
        if kind == "row":
            yield from [(start, whole[0])] * (start < whole[0])
            start = whole[1] + len(text[whole[1] : span[1]]) - len(text[whole[1] : span[1]].lstrip())
    yield from [(start, span[1])] * (start < span[1])


class _Row:
    def __init__(self, text: str, outline: Outline, span: Span, asked: set[str]) -> None:
        self.span, self.table = span, text.rfind("\n\n", 0, span[0])
        caption, self.cells = cells_in(text, span)
        self.under = ". ".join(outline.at(span[0]).names)
        self.headings = [set(terms(each.heading)) for each in self.cells]
        self.values = [set(terms(each.value)) for each in self.cells]
        self.context = asked & set(terms(f"{self.under} {caption}"))
        self.own = asked & set().union(*self.headings, *self.values)
        keys = self.headings if len(self.cells) == 1 else self.values
        self.named = set().union(*(each for each in keys if each <= asked))
        """The words of the cells that the question names in full."""
        self.keys = asked & set().union(*keys)
        self.ranges = ranges_in(self.cells)
        self.figure = ""
        """The question's figure, if that falls in this row's range."""


def _best_rows(rows: list[_Row], question: str, known: str) -> list[Part]:
    rows = _in_range(rows, question)
    asked, sizes = set(terms(question)), Counter(row.table for row in rows)
    holding = Counter((row.table, term) for row in rows for term in row.own)

    def score(row: _Row) -> tuple[int, int, int]:
        return len(row.own | row.context) + 2 * bool(row.figure), len(row.named), len(row.own)

    top = max(map(score, rows), default=None)
    best, parts = [row for row in rows if score(row) == top], []
    names = set(terms(" ".join(_NAME.findall(question))))
    for row in best[:MOST_ROWS] if any(each.keys or each.figure for each in best) else best[: 2 * MOST_ROWS]:
        missing = asked - row.own - row.context - set(terms(f"{known} {row.figure}"))
        is_singled_out = row.figure or any(holding[row.table, term] < max(sizes[row.table], 2) for term in row.keys)
        if _is_another(row, missing, names):
            continue
        answer = _cell_asked_for(row, asked)
        match: Match = "guessed" if not is_singled_out or len(best) > MOST_ROWS else "named"
        is_whole = bool(row.named or row.figure) and answer and not missing
        under = f"{row.under}. {row.figure}".strip(". ")
        parts.append(Part(row.span, under, "exact" if match == "named" and is_whole else match, answer))
    return parts


def _is_another(row: _Row, missing: set[str], names: set[str]) -> bool:
    """Tell whether a row is about something else than the name, the year or the code that the question gives."""
    initials = {"".join(word[0] for word in each.value.lower().split()) for each in row.cells}
    wanted = {term for term in missing if term in names or (term.isdigit() and len(term) == 4)} - initials
    has_years = any(re.search(r"\b20\d\d\b", each) for each in (row.under, *(cell.heading for cell in row.cells)))
    if any(term.startswith("20") and term.isdigit() for term in wanted) and has_years:
        return True
    return bool(wanted & names) and not (row.named & names or row.figure or (row.named and len(row.cells) > 1))


def _in_range(rows: list[_Row], question: str) -> list[_Row]:
    """Of the rows that give ranges, keep those that hold the question's figure. "Up to" means the tightest."""
    ranged = Counter((row.table, heading) for row in rows for heading in row.ranges)
    context = set().union(*(row.context for row in rows))
    figures = {
        written: figure
        for written, figure in figures_in(question).items()
        if written not in context and not re.search(rf"\b(?:in|for) {written}\b(?<=20\d\d)(?! ?[^\W\d])", question)
    }
    if not figures:
        return rows
    dropped: set[_Row] = set()
    for table, heading in (key for key, count in ranged.items() if count > 1):
        rivals = [row for row in rows if row.table == table and heading in row.ranges]
        most_named = max(len(row.named - set(terms(" ".join(figures)))) for row in rivals)
        fits = [
            ((span.high - figure, figure - span.low), written, row)
            for row in rivals
            for written, figure in figures.items()
            if (span := row.ranges[heading]).holds(figure)
            if len(row.named - set(terms(" ".join(figures)))) == most_named or not row.keys - row.named
        ]
        tightest = min((fit for fit, _, _ in fits), default=None)
        for fit, written, row in fits:
            row.figure = written if fit == tightest else row.figure
        dropped.update(row for row in rivals if not row.figure)
    return [row for row in rows if row not in dropped]


def _cell_asked_for(row: _Row, asked: set[str]) -> Span | None:
    """Find the one cell whose heading the question has most of, and whose value it doesn't give itself."""
    scores = [
        (len(heading & asked), -len(heading - asked), cell.span)
        for cell, heading, value in zip(row.cells, row.headings, row.values, strict=True)
        if heading & asked
        and not (value & asked and len(row.cells) > 1)
        and not (row.figure and cell.heading in row.ranges)
    ]
    scores.sort(reverse=True)
    return scores[0][2] if scores and (len(scores) == 1 or scores[0][0] > scores[1][0]) else None
