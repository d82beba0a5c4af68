"""News that is worth looking up later: work done, where it stands, and why something fails or what fixes it."""

import re

from journeyman.language.dates import MONTH, WEEKDAY
from journeyman.language.terms import terms
from journeyman.memory.extraction.forms import EXACT, form

_DONE = (
    "added|archived|booked|cancell?ed|closed|created|deleted|delivered|deployed|disabled|enabled|filed|finished|fixed|"
    "implemented|installed|merged|migrated|moved|opened|ordered|paid|published|raised|released|removed|renamed|renewed|"
    "repaired|replaced|reverted|set up|shipped|signed|staged|submitted|switched|updated|upgraded|uploaded"
)
_BEHAVES = "accepts?|allows?|checks?|covers?|includes?|needs?|prints?|requires?|sends?|supports?|uses?"
_JUST = r"(?: (?:just|now|already|also|finally|actually|manually|all))?"
_I_DID = form(
    rf"(?:^|[:,;] )(?:I|we)(?:'ve| have)?{_JUST} (?:{_DONE}) (?!(?:it|them|up|on|in|with|my|some|a few)\b)(?P<what>.+)"
)
_NAMING = r"(?!(?:I|we|you|it|they|there|no|nothing|none|not|what|who|when|once|after|until)\b)"
_WORD = r"(?!(?:not|never|that|which|when|once|until|can)\b)[^\s,:]+ "
_IS_DONE = form(
    rf"""^{_NAMING}(?P<what>(?:{_WORD}){{1,8}}?)(?:(?:has|have){_JUST} been (?:{_DONE})\b
      |(?:{_DONE}): LINK
      |(?:is|are){_JUST} (?:done|complete|finished|under ?way|on hold|out of scope|ready (?:in|at|on)\b))"""
)
_ALL_DONE = form(
    r"""^all (?:done|finished) (?:on|with) (?P<what>.+)
    |^for (?P<topic>.{3,40}) everything is (?:ready|done)\b"""
)
_PROGRESS = form(r"^(?:I|we)(?:'ve| have)? (?:started|made (?:\w+ )?progress (?:on|with)) (?P<what>.+)")
_KNOWN_FAULT = form(r"^you(?:'re| are|'ve| have) (?:hit|hitting|seeing|running into|run into) (?-i:[A-Z]{2,}-\d)")
_CHANGE = form(rf"^(?:\w+,? )?(?:the|our) (?:{_WORD}){{1,3}}?(?:now|no longer) (?:{_BEHAVES}) (?P<what>.+)")
_BLOCKED = form(r"\b(?:am|is|are|I'm|we're)(?: currently| still| now)? (?:blocked|held up) (?:on|by) (?P<what>.+)")
_SCHEDULED = form(rf"^(?:re)?scheduled for (?:the )?(?:{WEEKDAY}|{MONTH} \d|\d\w* {MONTH})")
_TROUBLE = (
    r"(?:fail(?:s|ed)|br(?:eaks|oke)|crash(?:es|ed)|hangs|leaks|stopped|jam(?:s|med)|times out|bounced|works|uses"
    r"|(?:is|are|was|were) (?:broken|down|late|delayed|rejected|missing|closed)|(?:does|do|did)(?: not|n't) \w+)"
)
_CAUSE = form(
    rf"""^(?!(?:I|we|you)\b)(?:{_WORD}){{1,8}}?{_TROUBLE} (?:\S+ ){{0,5}}(?:because|due to) (?P<what>.+)
    |^the (?:root )?cause (?:of .{{3,60}} )?(?:is|was) (?P<cause>.+)"""
)
_FIX = form(
    r"""\b(?:is|was|are|were|will be|been) (?:fixed|solved|resolved) (?:in|by|with) (?P<what>.+)
    |^\S+ (?:\S+ ){0,4}(?:fixes|will fix) (?P<fault>.+)"""
)
_FAULT = form(
    rf"^(?:the|our) (?:{_WORD}){{1,4}}?(?:still |always |now )(?:fails|crashes|hangs) (?:with|on|when) (?P<what>.+)"
)
_FINDING = form(r"\b(?:tests?|logs?|audit|analysis|and \w+) (?:shows?|showed|confirm(?:s|ed)) that (?P<what>.+)")
_CHAT = form(r"\b(?:you|your)\b|!$|\b(?:as well|too)\.?$")


def is_report(text: str) -> bool:
    """Links are spelled LINK here. "I fixed the typo" is small talk, so a report has to name or say enough."""
    if _KNOWN_FAULT.match(text):
        return True
    if _CHAT.search(text):
        return False
    named = bool(EXACT.search(text)) or "LINK" in text
    if _SCHEDULED.match(text) or (named and (_BLOCKED.search(text) or _FIX.search(text))):
        return True
    if _says(_I_DID.search(text), 2 if named else 3) or _says(_IS_DONE.match(text), 1 if named else 2):
        return True
    if named and _says(_PROGRESS.match(text), 3):
        return True
    return any(_says(each.search(text), 2) for each in (_ALL_DONE, _CHANGE, _CAUSE, _FAULT, _FINDING))


def _says(found: re.Match[str] | None, fewest: int) -> bool:
    return found is not None and len(terms(found[found.lastgroup or 0].replace("LINK", ""))) >= fewest
