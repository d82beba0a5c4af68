"""What a sentence is when no ability has taken it. Only of a question is "I found nothing" a true answer."""

import re
from typing import Literal

from journeyman.memory.passages import flat, is_question, sentences
from journeyman.memory.terms import terms
from journeyman.work.languages import lacks_english, other_language

Kind = Literal["question", "vague", "order", "foreign", "remark"]

_LEAD = r"(?:(?:and|also|then|now|oh|ok|so)\b[ ,]*)*"
_POLITELY = r"(?:(?:please|pls|kindly|(?:can|could|would|will) (?:you|u)|i(?:['’]d like| want| need) you to),? )"
_FOR_FACTS = (
    r"(?:tell|find|look|search|show|give|list|explain|describe|check|confirm|clarify|summari[sz]e|say|see|help|advise"
    r"|dig|note|let|know|happen|recall|remember|answer|point|provide|quote|(?:send|remind|get|e?mail) (?:me|us)"
    r"|please|also|just|quickly|possibly|maybe|wh\w+|how|is|are|do (?:i|we|you))\b"
)
_DEEDS = (
    "add|approve|arrange|ask|book|buy|call|cancel|change|chase|close|create|delete|draft|e?mail|file|fix|forward|invite"
    "|make|move|open|order|pay|phone|prepare|print|put|remind|remove|reply|reschedule|reserve|schedule|send|set|sort"
    "|tell|translate|update|upload|write"
)
# Most of those verbs are nouns too, as in "order number". An object after one shows that it is a verb.
_OBJECT = r"(?:an?|the|my|our|this|that|these|it|him|her|them|me|us|some(?:one|body)?|up|to|\d+|(?-i:[A-Z][a-z]+))\b"
_ORDER = re.compile(
    rf"{_LEAD}(?:{_POLITELY}+(?:also |just )?(?!{_FOR_FACTS})\w"
    rf"|{_POLITELY}*(?!(?:tell|send|remind|e?mail) (?:me|us)\b)(?:{_DEEDS}) {_OBJECT})",
    re.IGNORECASE,
)
_ORDER_AFTER_A_REASON = re.compile(rf", (?:so )?{_POLITELY}+(?!{_FOR_FACTS})(?:{_DEEDS}|get) {_OBJECT}", re.IGNORECASE)
_ASKS = re.compile(
    rf"{_LEAD}{_POLITELY}*(?:wh(?:at|en|ere|o|om|ose|ich|y)s?|how|is|are|was|were|do|does|did|has|have|can|should"
    r"|tell|find|look|search|show|give|list|explain|describe|send me|i (?:need|want|wonder))\b",
    re.IGNORECASE,
)
_NO_SUBJECT = frozenset(
    terms(
        "news update latest progress word luck thing things stuff matter issue one other earlier before yesterday today"
        " last week time day yet still now ever already talked spoke discussed said mentioned asked told sent get got"
        " go going gone happen happened hear heard back sorted done ready know think thoughts idea look see anything"
        " something up out around chance hey hi"
    )
)


def kind_of(text: str) -> Kind:
    if other_language(text):
        return "foreign"
    if orders_in(text):
        return "order"
    if not any(is_question(each) or _ASKS.match(each) for each in _sentences(text)):
        return "remark"
    return "vague" if _NO_SUBJECT.issuperset(terms(text)) else "question"


def is_news(text: str) -> bool:
    """It tells of something, where a few bare words are a search, and "I'd like" or "for me" is a wish."""
    wish = re.search(r"\b(?:me|i(?:['’]d| would| want| need))\b", text, re.IGNORECASE)
    return kind_of(text) == "remark" and len(text.split()) > 5 and not (wish or lacks_english(text))


def orders_in(text: str) -> list[str]:
    """The sentences that ask for something to be done, and not for a fact."""
    return [each for each in _sentences(text) if _ORDER.match(each) or _ORDER_AFTER_A_REASON.search(each)]


def unlisted(sentence: str) -> str:
    """Without the number or bullet that it has in a list."""
    return re.sub(r"^(?:\(?\d{1,2}[.)]|[-*•]) +", "", sentence)


def _sentences(text: str) -> list[str]:
    return [unlisted(flat(text[start:end])) for start, end in sentences(text)]
