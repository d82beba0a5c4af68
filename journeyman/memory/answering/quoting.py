"""Chooses the words to quote: a sentence that states something, with just enough around it."""

import re

from journeyman.language.passages import Span, sentences
from journeyman.language.statements import states, ungreeted

QUOTE_LENGTH = 300
SHORT = 70
"""A sentence shorter than this seldom stands alone."""

_ITEM = re.compile(r"(?:[-*•]|\d{1,2}[.)])\s")
_LEANS_BACK = re.compile(
    r"(?:its?|this|that|these|those|they|their|he|his|she|her|so|but|otherwise|however|instead)\b", re.I
)


def quote_around(text: str, core: Span, *, wide: bool = False) -> Span:
    """Add the sentence that the core leans on and, if it is short or `wide` is set, the one that follows it."""
    window = (max(core[0] - 2 * QUOTE_LENGTH, 0), min(core[1] + 2 * QUOTE_LENGTH, len(text)))
    before, after = sentences(text, (window[0], core[0]))[-1:], sentences(text, (core[1], window[1]))[:1]
    (start, end), words = core, text[slice(*core)]
    for span in (ungreeted(text, *each) for each in before):
        leans = wide or _LEANS_BACK.match(words) or text[slice(*span)].endswith(":")
        if leans and states(text[slice(*span)]) and end - span[0] <= QUOTE_LENGTH:
            start = span[0]
    for span in after if not _ITEM.match(words) else ():
        goes_on = text.count("\n", end, span[0]) < 2 and (
            wide or len(words) < SHORT or _LEANS_BACK.match(text, span[0])
        )
        if goes_on and states(text[slice(*span)]) and span[1] - start <= QUOTE_LENGTH:
            end = span[1]
    return start, end
