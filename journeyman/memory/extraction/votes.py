"""How a vote ended."""

import re

from journeyman.language.passages import Span
from journeyman.memory.extraction.notes import Message
from journeyman.memory.extraction.prose import LONGEST_QUOTE, ProseSentence, is_conditional, is_sincere

OUTCOME = re.compile(
    r"""\b(?:(?:vote|motion|ballot|resolution)\b(?:\ (?!will|not|never|to\ be|must|can|when|once|until)\S+){0,12}?
        \ (?:pass(?:ed|es)|fail(?:ed|s)|carrie[ds]|succeeded|did\ not\ pass|didn't\ pass
          |(?:is|was|been)\ (?:now\ |hereby\ )?(?:successful|approved|rejected|defeated|cancell?ed|withdrawn))
      |(?:I|we)(?:'m|'re|'ve|\ am|\ are|\ have|\ hereby)?\ (?:going\ to\ )?(?:cancel|withdraw|call(?:ed|ing)?\ off)\w*
        \ (?:the|this)\ vote)\b""",
    re.I | re.X,
)
_CALL = re.compile(r"\b(?:vote|ballot|motion)\b", re.I)
_CLOSING_SUBJECT = re.compile(
    r"(?:\[[^\]]{1,20}\] ?){0,2}\[(?:results?|cancell?(?:ed)?|passed|failed|withdrawn)\]", re.I
)
_TALLY = re.compile(
    r"\s*+(?:[-*•] )?(?:[+-][01]\b|0 ?:|\d+ (?:binding|votes?|for|against)|(?:non-)?binding|for:|against:)", re.I
)
_NOT_YET = re.compile(
    r"\b(?:when|once|until|after|before) (?:the|this|a) (?:vote|motion)|\b(?:a|any|no|every) vote\b", re.I
)


def vote_result(message: Message, said: list[ProseSentence]) -> Span | None:
    for at, saying in enumerate(said):
        plain = is_sincere(saying) and not is_conditional(saying.text) and not _NOT_YET.search(saying.text)
        if plain and OUTCOME.search(saying.text):
            # "I am cancelling the vote" is of little use without the reason that follows.
            reason = said[at + 1 : at + 2] if re.search("cancel|withdr|off", saying.text) else []
            return saying.span[0], max([_end_of_tally(message.text, saying.span), *(each.span[1] for each in reason)])
    # The subject alone may give the outcome, and the text then gives the count or the reason.
    if said and is_closing(message.subject):
        start = said[0].span[0]
        return start, max(each.span[1] for each in said[:3] if each.span[1] - start <= LONGEST_QUOTE)
    return None


def is_closing(subject: str) -> bool:
    """Such as "[RESULT] [VOTE] …", but not a reply to that."""
    return bool(_CLOSING_SUBJECT.match(subject) and _CALL.search(subject))


def _end_of_tally(text: str, span: Span) -> int:
    start, end = span
    for line in re.finditer(r"[^\n]*\S", text[end : start + LONGEST_QUOTE]):
        if not _TALLY.match(line[0]):
            break
        end = span[1] + line.end()
    return end
