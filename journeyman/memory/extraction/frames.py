"""A sentence as a frame with values in it: "buy pallets" from Oakline, "door code, dock 1" is 4711."""

import re
from typing import Literal, NamedTuple

from journeyman.language.dates import MONTH, NUMBERS, WEEKDAY
from journeyman.language.passages import flat
from journeyman.language.terms import terms
from journeyman.memory.extraction.forms import form

Sort = Literal["name", "number", "day", "address"]

_TOKEN = re.compile(r"https?://\S*[\w/]|[\w.+-]{1,64}@[\w.-]*\w|\w++(?:[-.:,/+']\w++)*+|[$€£%]")
_REASON = form(r",? (?:because|so that)\b.*|, (?:since|as|so|which|to give)\b.*")
_TURNABOUT = form(r"^(?:(?:a )?change of plans?|new plan|on second thoughts?)(?:[,:.!]| [-–—]) ")
_FRAMING = form(
    r"""^(?:just )?(?:to confirm|confirmed|confirming|as (?:agreed|discussed|a reminder)|reminder
      |correction|update|yes)[,:]
    |\b(?:decided|agreed|decision|from now on|going forward|effective immediately|now|still|currently
    |always|indeed|again
      |instead|new|finally|going to|(?:has|have|needs?) to|any ?more|per|each|every|o'clock|located|held|set)\b"""
)
_CHANGE = form(
    r"""\b(?:now|instead|no longer|any ?more|going forward|effective immediately|correction|new (?!york|zealand)
    |(?:mov|chang|rais|reschedul|postpon)(?:e|es|ed|ing)|switch(?:es|ed|ing)?|lowered|go(?:ing)? with)\b"""
)
_MOVE = form(
    r"""\b(?:(?:mov|chang|rais|reschedul|postpon)(?:e|ed|ing)|moves|switch(?:es|ed|ing)?|lowered)\b(?=.* to\b)
    |\b(?:go(?:ing)? with|chosen?|settled on)\b"""
)
_FORMER = re.compile(r",? (?:instead of|rather than|in place of) ([\w.:]*\w)|, not ([A-Z\d][\w.:]*\b)")
_FROM_TO = re.compile(r" from ([\w.:]*\w)(?= to\b)")
_NEGATION = form(r"\b(?:not|never|no longer|cannot|stop(?:ped)?(?= \w+ing))\b|n't\b")
_HOLDER = form(
    r"\S+(?: (?-i:[A-Z])\S+)? (?:now )?(?:supplies|owns|looks after|is (?:now )?(?:our|responsible|in charge))\b"
)
_VERB = form(
    r"""(?:is|are|be|been|we|i|must|will|has|have|costs?|charges|runs?|listens|opens?|closes?|starts|ends
      |comes?|go|goes|takes
    |uses|expires?|meets|leaves|arrives|allows|asks|lasts|holds|wants|defaults|hold|press|wait|call|dial)(?:'\w+)?"""
)
_SYNONYMS = {
    stem: words.split()[0]
    for words in (
        "buy bought purchase source order supply supplier vendor come get",
        "cost price charge",
        "start begin",
        "keep kept store",
        "run listen",
        "due deadline",
    )
    for stem in terms(words)
}
# Search has no use for these words, but "after 22:00" isn't "before 22:00".
_TELLING = ("after", "only", "may", "some")
_SETTINGS = ("port", "week", "room", "version", "bay", "gate", "floor", "extension")
_BEFORE_A_CHOICE = ("from", "by", "is", "are", "be", "use", "uses", "using")
_PLACED = form(r"(?:is|are|be|runs?|hosted|stored|kept|meets?) (?:on|at|in)")
_BEFORE_AN_AMOUNT = (
    "between",
    "within",
    "until",
    "before",
    "under",
    "over",
    "least",
    "most",
    "pay",
    "charge",
    "renewed",
)


class FrameValue(NamedTuple):
    sort: Sort
    text: str
    open: bool
    """It is what the sentence says of the thing. One that isn't open says which thing, as in "dock 2"."""
    after: str
    """The word before it."""


class Frame(NamedTuple):
    frame: tuple[str, ...]
    values: tuple[FrameValue, ...]
    negated: bool
    changed: bool
    """It says that something is different now."""
    former: frozenset[str]
    """The values that it gives up, as in "instead of Birchmoor"."""


def bare(quote: str) -> str:
    """Without "Change of plan:" before it and its reason after it."""
    return _TURNABOUT.sub("", _REASON.sub("", flat(quote).replace("’", "'")))


def unframed(text: str) -> str:
    """Without such words as "decided" and "from now on"."""
    return _FRAMING.sub("", text)


def gist(quote: str) -> Frame:
    text = bare(quote)
    changed, negated, moved = (
        bool(_CHANGE.search(text) or _TURNABOUT.match(flat(quote))),
        bool(_NEGATION.search(_FORMER.sub("", text))),
        _MOVE.search(text),
    )
    former = {name for found in _FORMER.findall(text) for name in found if name}
    text = _FORMER.sub("", text)
    if moved:
        former.update(_FROM_TO.findall(text))
        text = _MOVE.sub("be", _FROM_TO.sub("", text))
    holder = bool(_HOLDER.match(text))
    words = _TOKEN.findall(_NEGATION.sub("", unframed(text.replace("won't", "will not"))))
    frame: list[str] = []
    values: list[FrameValue] = []
    past_verb = False
    for at, word in enumerate(words):
        before = words[at - 1].casefold() if at else ""
        sort = "name" if holder and not at else _sort(word, first=not at)
        if not sort:
            past_verb = past_verb or bool(_VERB.fullmatch(word))
            frame += [word] if word in _TELLING else [_SYNONYMS.get(stem, stem) for stem in terms(word)]
        elif values and _continues(values[-1], sort, before):
            joined = f"{values[-1].text} {_spelled(word, sort)}"
            day = "day" in (sort, values[-1].sort)
            values[-1] = values[-1]._replace(
                sort="day" if day else sort, text=" ".join(sorted(joined.split())) if day else joined
            )
        else:
            told = (holder and not at) or (
                past_verb and _is_told(sort, word, words[max(0, at - 2) : at], moved=bool(moved))
            )
            values.append(FrameValue(sort, _spelled(word, sort), told, before))
    if len(values) > 1:  # "room 4" is the news only where nothing else is
        values = [value._replace(open=value.open and value.after not in _SETTINGS) for value in values]
    return Frame(tuple(frame), tuple(values), negated, changed or bool(former), frozenset(map(str.casefold, former)))


def _sort(word: str, *, first: bool) -> Sort | None:
    plain = word.casefold()
    if "://" in word or "@" in word:
        return "address"
    if re.fullmatch(rf"{WEEKDAY}s?|\d{{4}}-\d\d-\d\d", plain) or (word.istitle() and re.fullmatch(MONTH, plain)):
        return "day"
    if any(map(str.isdigit, word)) or plain in NUMBERS:
        return "number"
    named = word[0].isupper() and not first and not re.fullmatch(r"(?:I|We|The|Our|C|F)(?:'\w+)?", word)
    return "name" if named else None


def _spelled(word: str, sort: Sort) -> str:
    plain = word.casefold().removesuffix("'s")
    if sort == "number":
        plain = str(NUMBERS.index(plain) + 1) if plain in NUMBERS else plain
        return re.sub(r"^0(?=\d:)|(?<=\d)(?:st|nd|rd|th)$|,(?=\d{3}\b)", "", plain)
    return plain.removesuffix("s") if sort == "day" else plain


def _continues(last: FrameValue, sort: Sort, before: str) -> bool:
    """ "Nia Rowe" and "4 March" are one value each."""
    joins = {last.sort, sort} in ({"name"}, {"day"}, {"day", "number"})
    return (
        joins and bool(before) and _spelled(before, _sort(before.title(), first=False) or "name") in last.text.split()
    )


def _is_told(sort: Sort, word: str, lead: list[str], *, moved: bool) -> bool:
    before = lead[-1].casefold()
    if sort == "name":
        # "Our contact at Northwind" and "an office in Leeds" leave room for others.
        return before in _BEFORE_A_CHOICE or bool(_PLACED.fullmatch(" ".join(lead))) or (moved and before == "to")
    if before in ("for", "of", "in") and (re.fullmatch(r"(?:19|20)\d\d", word) or (sort == "day" and before != "in")):
        return False
    return before in _SETTINGS or not terms(before) or bool(_VERB.fullmatch(before)) or before in _BEFORE_AN_AMOUNT
