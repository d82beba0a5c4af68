"""Chooses the words to quote: a sentence that states something, with just enough around it."""

import re
from itertools import dropwhile, takewhile

from journeyman.language.outline import is_row
from journeyman.language.passages import GAP, Span, is_question, sentences
from journeyman.language.statements import states, ungreeted

QUOTE_LENGTH = 300
LONGEST_LIST, LONGEST_STEPS = 3_000, 450
SHORT = 70
"""A sentence shorter than this seldom stands alone."""

_ITEM = re.compile(r"(?:[-*•]|\(?(?:\d{1,2}|[a-z]|[ivx]{2,4})[.)]|\d{1,2}(?:\.\d{1,2})+\.?(?= [A-Z]))\s")
_STEPS = re.compile(r"#.*\n+(1[.)] .*(?:\n+\d\d?[.)] .*)+)")
_DENIES = re.compile(r"\b(?:not?|never|none|except|exclu\w+|without|no longer)\b|n['’]t\b", re.I)
_LEANS_BACK = re.compile(
    r"(?:its?|this|that|these|those|they|their|he|his|she|her|so|but|otherwise|however|instead)\b", re.I
)


def introduction_to(text: str, core: Span) -> Span | None:
    """Find the sentence without which this one says little: its list's lead-in, its question, or what it leans on."""
    is_item = _ITEM.match(text, core[0])
    before = sentences(text, (max(core[0] - (LONGEST_LIST if is_item else 2 * QUOTE_LENGTH), 0), core[0]))
    if is_item:
        before = list(dropwhile(lambda each: _is_in_an_item(text, each), reversed(before)))[:1]
    for span in (ungreeted(text, *each) for each in before[-1:]):
        words = text[slice(*span)]
        if words.endswith(":") or is_question(words) or (_LEANS_BACK.match(text, core[0]) and states(words)):
            return span
    return None


def _is_in_an_item(text: str, span: Span) -> bool:
    line = text[text.rfind("\n", 0, span[0]) + 1 : span[1]].lstrip()
    return bool(_ITEM.match(text, span[0]) or _ITEM.match(line)) and not line.endswith(":")


def is_denied(text: str, core: Span) -> bool:
    """Tell whether an item is in a list of what doesn't hold, so that its figure alone would say the opposite."""
    lead_in = introduction_to(text, core) if _ITEM.match(text, core[0]) else None
    return bool(lead_in and _DENIES.search(text, *lead_in))


def _steps(text: str, core: Span) -> Span | None:
    """Find the numbered steps that make up a section, if the core is one of them."""
    heading = text.rfind("\n#", max(core[0] - LONGEST_STEPS, 0), core[0])
    found = _STEPS.match(text, heading + 1) if heading >= 0 or text.startswith("#") else None
    fits = found and found.start(1) <= core[0] < found.end(1) <= found.start(1) + LONGEST_STEPS
    return found.span(1) if found and fits else None


def quote_of(text: str, core: Span, *, wide: bool) -> str:
    """Give the words to quote. An item far down its list still gets its lead-in."""
    if steps := _steps(text, core):
        return text[slice(*steps)]
    start, end = _around(text, core, wide)
    lead_in = introduction_to(text, core) if _ITEM.match(text, core[0]) else None
    return f"{text[slice(*lead_in)]}{GAP}{text[start:end]}" if lead_in and lead_in[0] < start else text[start:end]


def _around(text: str, core: Span, wide: bool) -> Span:
    """Add the sentence that the core leans on and, if it is short or `wide` is set, the one that follows it."""
    start, end = core
    before = [ungreeted(text, *each) for each in sentences(text, (max(start - 2 * QUOTE_LENGTH, 0), start))[-1:]]
    before = [each for each in before if not is_row(text, each[0])]
    introduction = introduction_to(text, core) or next((e for e in before if wide and states(text[slice(*e)])), None)
    if introduction and end - introduction[0] <= QUOTE_LENGTH:
        start = introduction[0]
    after = sentences(text, (end, min(end + 2 * QUOTE_LENGTH, len(text))))
    if _ITEM.match(text, core[0]):  # under a lead-in, the items together are one statement
        following = list(takewhile(lambda each: _ITEM.match(text, each[0]), after)) if start < core[0] else []
    else:
        goes_on = wide or end - core[0] < SHORT
        following = [
            span
            for span in after[:1]
            if text.count("\n", end, span[0]) < 2 and (goes_on or _LEANS_BACK.match(text, span[0]))
            if states(text[slice(*span)]) and not is_row(text, span[0]) and not text.startswith("#", span[0])
        ]
    return start, max([end, *(span[1] for span in following if span[1] - start <= QUOTE_LENGTH)])
