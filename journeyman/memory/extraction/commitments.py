"""Who said that they, or a named colleague, will do something."""

import re
from collections.abc import Sequence

from journeyman.language.passages import flat
from journeyman.language.terms import terms
from journeyman.memory.extraction.notes import Message
from journeyman.memory.extraction.prose import ProseSentence, is_conditional

_NAME = r"[A-ZÀ-Þ][^\W\d_A-Z]+(?: [A-ZÀ-Þ][^\W\d_]+)?"
_PROMISE = re.compile(
    rf"(?:^|[,;:] |\b(?:and|so) )@?(?P<who>[Ii]|[Ww]e|{_NAME})"
    r"(?:'ll| will| shall|(?<=I) can(?= .{5,80}\b(?:this week|today|tomorrow|by \w+day)\b)"
    r"|(?:'m|'re| am| is| are) going to| (?:has |have )?(?:promised?|agreed) to)"
    r"(?: (?:also|then|now|just|definitely|personally))? (?P<deed>[a-z]+\b.*)"
)
_ACTION_ITEM = re.compile(
    rf"(?P<label>(?i:action(?: item)?|todo|to do) ?: )?@?(?P<who>{_NAME})(?: to|:) (?P<deed>[a-z]+\b.*)"
)
_THEREFORE = re.compile(r"\b(?:so|[Ww]hich means|[Tt]hat means),?\s(?=I(?:['’]ll|\swill|\scan)\s)")
# States and half-promises: nobody can be held to them.
_NO_DEED = re.compile(
    r"(?:not|never|no|be|need|have(?! (?:the|a|an|it) .{0,40}(?:ready|done|by))|try|see|want|like|love|miss|say"
    r"|admit|bet|wait"
    r"|know|get (?!back|the|a\b|it)|let(?! \w+ know)|leave|keep|still|always|only|end|lose|hit|take a look"
    r"|look\b(?! into)|continue"
    r"|fail|break|cost|rise|come|happen|work(?! on)|go(?! ahead with)|stop|remain|become|agree|assume|defer|argue)\b"
)
_DELIVERY = re.compile(r"(?:get|have) (?!to\b|no\b|been\b|time\b).{1,80} (?:by|before) ")
_DEED_OF_A_PERSON = re.compile(
    r"(?:send|write|sign|call|phone|book|draft|prepare|review|order|email|chase|arrange|organi[sz]e|present"
    r"|follow|pay|ask|update|fix|finish|share|check|contact|submit|renew)\b"
)
_NO_NAME = re.compile(
    r"(?:It|This|That|There|They|He|She|You|Who|What|Which|Nobody|Someone|Somebody|Everyone|People|The|Need"
    r"|Going|Happy|Due|Back)\b"
)


def concluding_promise(text: str, saying: ProseSentence) -> ProseSentence | None:
    """In "That seems slow, so I will order a second printer" the doubt ends where the promise starts."""
    start, end = saying.span
    joint = _THEREFORE.search(text, start, end)
    if not joint or is_conditional(saying.text) or saying.text.startswith(('"', "“")):
        return None
    return saying._replace(span=(joint.end(), end), text=flat(text[joint.end() : end]).replace("’", "'"))


def promised(text: str, message: Message, earlier: Sequence[Message], *, dated: bool) -> str | None:
    """The owner's name. Without a date, a promise has to say more to be worth keeping."""
    found = _PROMISE.search(text)
    if not found and (item := _ACTION_ITEM.match(text)) and (item["label"] or dated):
        found = item
    if not found or is_conditional(text) or _NO_NAME.match(found["who"]):
        return None
    if _NO_DEED.match(found["deed"]) and not (dated and _DELIVERY.match(found["deed"])):
        return None
    if len(terms(found["deed"])) < (2 if dated or found.re is _ACTION_ITEM else 3):
        return None
    who = found["who"]
    if who.lower() in ("i", "we"):
        return message.author if dated or who.lower() == "i" or _DEED_OF_A_PERSON.match(found["deed"]) else None
    known = {each.author for each in (*earlier, message) if who in (each.author, each.author.partition(" ")[0])}
    if len(known) == 1:
        return known.pop()
    # Programs and firms have capitals too: "Jenkins will build the branch" is nobody's promise.
    return who if known or found.re is _ACTION_ITEM or (dated and _DEED_OF_A_PERSON.match(found["deed"])) else None
