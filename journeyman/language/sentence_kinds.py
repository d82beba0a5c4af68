"""What a sentence is when no ability has taken it. Only of a question is "I found nothing" a true answer."""

import re
from typing import Literal

from journeyman.language import typos
from journeyman.language.detection import lacks_english, other_language
from journeyman.language.passages import flat, is_question, sentences
from journeyman.language.terms import terms

Kind = Literal["question", "vague", "order", "foreign", "remark"]
MOST_KEYWORDS = 5

_LEAD = r"(?:(?:and|also|then|now|oh|ok|so)\b[ ,]*)*"
_POLITELY = (
    r"(?:(?:please|pls|kindly|(?:can|could|would|will) (?:you|u)|i(?:['’]d like| want| need) you to"
    r"|(?:any chance|do you think|i (?:was )?wonder(?:ing)? if|it(?: would|['’]d) be \w+ if) (?:you|u) (?:can|could)"
    r"|(?:are you|would you be) able to|why don['’]t you|do me a favou?r and),? )"
)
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
_ORDER_AFTER_A_REASON = re.compile(
    rf"(?:[,;]| [-–—]) (?:so )?(?:{_POLITELY}+(?!{_FOR_FACTS})(?:{_DEEDS}|get) {_OBJECT}"
    rf"|(?!{_FOR_FACTS})(?:{_DEEDS}|get) (?:it|him|her|them)\b"
    rf"|(?!{_FOR_FACTS})(?:{_DEEDS}) {_OBJECT}.*\b(?:please|pls|(?:would|will|could|can) you)\W*$)",
    re.IGNORECASE,
)
_WANTS_IT_DONE = re.compile(
    rf"{_LEAD}{_POLITELY}*(?:make sure|see to it|take care of|deal with|let (?!me\b|us\b)(?:\w+ ){{1,3}}know"
    r"|get (?:on|onto|hold of|rid of|back to|in touch)|some(?:one|body) (?:should|must|needs to|has to)"
    r"|(?:(?:i|we)(?:['’]d like| need| want)|(?:can|could) (?:i|we) (?:get|have)) (?:the|this|that|these|my|our|it)"
    r"(?: \w+){0,4} (?:\w{3,}ed|sent|done|paid|made)(?=\W*$| (?:to|by|before|today|tomorrow|asap|please)\b))\b",
    re.IGNORECASE,
)
_NO_ORDER = (
    r"(?:\w*[aeiouy]\w*(?:ing|ed|ly|day)|\w+[^s ]s|fyi|btw|sorry|tomorrow|tonight|think|guess|hope|need|want|love|like"
    r"|sent|saw|found|got|had|made|took|left|lost|met|paid|told|heard|bought|forgot|wrote|read)\b"
)
# No list holds every verb. But few other words can open a sentence and have an object straight after them.
_ANY_VERB = re.compile(
    rf"{_LEAD}(?!{_FOR_FACTS}|{_NO_ORDER})"
    r"(?P<verb>[a-z]{3,}) (?:the|an?|my|our|this|these|it|him|her|them|more|some|every(?:one|body))\b",
    re.IGNORECASE,
)
_STATES = re.compile(r"^(?:\S+ ){2,5}(?:is|are|was|were|has|have|will)\b", re.IGNORECASE)
_ASKS = re.compile(
    rf"{_LEAD}{_POLITELY}*(?:wh(?:at|en|ere|o|om|ose|ich|y)s?|how|is|are|was|were|do|does|did|has|have|can|should"
    r"|tell|find|look|search|show|give|list|explain|describe|send me|i (?:need|want|wonder))\b",
    re.IGNORECASE,
)
_ASKS_AFTER_A_REASON = re.compile(
    r", (?:so )?(?:wh(?:at|en|ere|o|ich)|how(?: \w+)?) (?:do|does|did|should|can|is|are) (?:i|we|you|the)\b"
    r"|\b(?:asks|(?:is|are) asking|wondering|wants? to know) (?:wh(?:at|en|ere|o|ich|y|ether)|how|if)\b",
    re.IGNORECASE,
)
_NO_SUBJECT = frozenset(
    terms(
        "news update latest progress word luck thing things stuff matter issue one other earlier before yesterday today"
        " last week time day yet still now ever already talked spoke discussed said mentioned asked told sent get got"
        " go going gone happen happened hear heard back sorted done ready know think thoughts idea look see anything"
        " something up out around chance hey hi end sure movement status"
    )
)


def kind_of(text: str) -> Kind:
    if other_language(text):
        return "foreign"
    if orders_in(text):
        return "order"
    if not any(map(asks, sentences_in(text))):
        return "remark"
    return "vague" if _NO_SUBJECT.issuperset(terms(typos.mended(text))) else "question"


def asks(sentence: str) -> bool:
    """With a question mark or without, and perhaps after a reason."""
    mended = typos.mended(sentence)
    return is_question(sentence) or bool(_ASKS.match(mended) or _ASKS_AFTER_A_REASON.search(mended))


def is_sought(text: str) -> bool:
    """A question, or a few words to search for."""
    return (kind := kind_of(text)) == "question" or (kind == "remark" and len(text.split()) <= MOST_KEYWORDS)


def is_news(text: str) -> bool:
    """It tells of something, where "I'd like" or "for me" is a wish."""
    return is_prose(text) and not re.search(r"\b(?:me|i(?:['’]d| would| want| need))\b", text, re.IGNORECASE)


def is_prose(text: str) -> bool:
    """A remark that is more than a few words to search for, so its writer may expect something to be done."""
    return kind_of(text) == "remark" and len(text.split()) > MOST_KEYWORDS and not lacks_english(text)


def orders_in(text: str) -> list[str]:
    """The sentences that ask for something to be done, and not for a fact."""
    return [each for each in sentences_in(text) if _is_order(each)]


def unlisted(sentence: str) -> str:
    """Without the number or bullet that it has in a list."""
    return re.sub(r"^(?:\(?\d{1,2}[.)]|[-*•]) +", "", sentence)


def _is_order(sentence: str) -> bool:
    if _ORDER.match(sentence) or _WANTS_IT_DONE.match(sentence) or _ORDER_AFTER_A_REASON.search(sentence):
        return True
    opening = _ANY_VERB.match(sentence)
    if opening is None or is_question(sentence) or not terms(opening["verb"]):
        return False
    return not _STATES.search(sentence)


def sentences_in(text: str) -> list[str]:
    """Each on one line, and without its number or bullet."""
    return [unlisted(flat(text[start:end])) for start, end in sentences(text)]
