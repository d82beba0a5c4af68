"""Finds the sentences of a text that state something, and the questions that it ends with."""

import re

from journeyman.language.passages import Span, is_question, sentences

LINK = re.compile(r"<?https?://\S+|\[\d+\]:?")
_GREETING = re.compile(r"(?i:hi|hello|hey|dear|good (?:morning|afternoon|evening))\b(?: [\w@.'-]+){0,3} ?[,!.:*]+\s*")
_COURTESY = re.compile(
    r"(?:hi|hello|hey|dear|(?:many )?thanks|thank you|thx|cheers|(?:best |kind )?regards)\b\W*(?:[^\W\d]+\W*){0,3}",
    re.I,
)
_SIGNED = re.compile(r"(?:--|—|–)\s*[A-Z][a-z]+(?: [A-Z][a-z]+)?\.?")
_HEADING = re.compile(r"# .*|#{2,6}(?: +\S+){0,4}|.*\n[=-]{3,}|\[(?:Page|Slide|Sheet|File) .*\]")
"""A longer heading, such as a slide's, may be all that states its point."""


def statements_in(text: str, passage: Span) -> list[Span]:
    """List the sentences that could answer something. A question, a heading, a greeting or a lead-in can't."""
    spans = [ungreeted(text, *span) for span in sentences(text, passage)]
    return [span for span in spans if states(words := text[slice(*span)]) and not words.endswith(":")]


def states(sentence: str) -> bool:
    words = LINK.sub(" ", sentence).strip()
    is_frame = any(each.fullmatch(words) for each in (_SIGNED, _COURTESY, _HEADING))
    return any(map(str.isalnum, words)) and not (is_question(words) or is_frame)


def ungreeted(text: str, start: int, end: int) -> Span:
    greeting = _GREETING.match(text, start, end)
    return (greeting.end(), end) if greeting and greeting.end() < end else (start, end)


def questions_in(text: str) -> list[Span]:
    return [span for span in sentences(text) if is_question(text[slice(*span)])]
