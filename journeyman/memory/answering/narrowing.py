"""Narrows what a search found in one source to the rows, the clause or the sections that a question is about."""

import re
from collections.abc import Iterable, Sequence

from journeyman.language.locale_files import table_words
from journeyman.language.outline import Outline, blocks_in
from journeyman.language.passages import LONGEST_PASSAGE, Span
from journeyman.language.statements import statements_in
from journeyman.language.terms import terms
from journeyman.memory.answering.quoting import introduction_to
from journeyman.memory.answering.rows import NAME, Part, best_rows

AROUND = 4_000
"""How many characters on each side of a passage are searched for further rows of its table."""


def narrow(
    text: str, spans: Sequence[Span], question: str, context: str, known: str, *, every_passage: bool
) -> list[Part]:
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
    parts += best_rows(text, outline, list(rows), question, context, known)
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
    names = set(terms(" ".join(NAME.findall(question.replace(named[0], "")))))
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
