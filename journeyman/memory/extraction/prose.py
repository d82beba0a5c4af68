"""The sentences of a message that are prose, and whether one is meant plainly and can be quoted by itself."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from journeyman.language.dates import MONTH, WEEKDAY
from journeyman.language.passages import Span, flat, is_question, sentences

LONGEST_QUOTE = 700
ITEM = re.compile(r"[ \t]{0,8}(?:[-*•]|\d{1,2}[.)])[ \t]+(?:\[[ x]\] )?")
LINK = re.compile(r"<?\bhttps?://\S+")

_MACHINE = re.compile(
    r"""^(?:\s*+(?:\[?(?:INFO|WARN(?:ING)?|ERROR|DEBUG|TRACE|FATAL|SEVERE)\b|\[?\d{4}-\d\d-\d\d[ T]\d\d:\d\d:\d\d
      |at\ [\w.$]++\(|Caused\ by:|Traceback\b|[$>|<{}]|//|/\*|@@|diff\ --|\+\+\+|\w++(?:\.\w++)*+\ ?=
      |[\w.]*(?:Error|Exception):)
      |(?:\ {4}|\t)\s*+(?![-*•]\ |\d\d?[.)]\ |https?:)\S|\#{1,6}\ |(?:From|To|Cc|Date|Sent|Subject):\ )
      |(?:[{}]|\);|/>|</\w++>)\s*+$""",
    re.X,
)
_IN_A_PATCH = ("+", "-", " ", "\\", "index ", "new file", "deleted file")
_LEAD_IN = re.compile(
    r"(?:(?:hi|hello|hey|dear|good morning|morning)\b[^,\n.!?:]{0,25}[,:!\n]\s*+)?"
    r"(?:(?:(?:fyi|btw|ok|okay|so|also|well|update|reminder|note|nb|ps|(?:the )?good news(?: is)?"
    r"|heads[- ]up|for the record)[,:]"
    r"|fyi|btw|(?:please )?note that|(?:just )?a reminder that)\s++){0,2}",
    re.I,
)
_HEDGE = re.compile(
    r"""\b(?:maybe|perhaps|probably|possibly|presumably|apparently|hopefully|ideally|supposedly|(?:un)?likely|in\ theory
      |might|could|would|should|(?:would|could|should)n't|(?-i:may)(?!\ (?:only|not)\b)|\w+'d|seems?|seemed
      |appears?|looks?\ like
      |sounds?\ (?:like|as|good|right|reasonable)|think|thought|guess|believe|suspect|suppose[ds]?|assum\w+
      |imagine|hope|hoping|wish|wonder\w*|doubt|feel|reckon
      |(?:not|n't)\ (?:\w+\ )?(?:sure|certain|know|clear)|unsure|unclear|afai[kcru]\w*|ii[ru]c|imh?o|tbh|tbd|tbc
      |as\ far\ as|opinion|(?:my|our)\ (?:view|understanding|point)|rumou?rs?|heard|whether|what\ if|let's\ say|pretend
      |hypothetical\w*|propos\w+|suggest\w*|idea|consider\w*|prefer\w*|tentative\w*|kind\ of|sort\ of)\b""",
    re.I | re.X,
)
_SUPPOSING = re.compile(r"\b(?:scenario|example|wish ?list|options?|alternatives?|ideas|draft)\b", re.I)
_PROPOSING = re.compile(r"\b(?:propos\w+|suggest\w+|wish ?list)\b", re.I)
_CREDIT = re.compile(r"\b(?:to|following|on) [A-Z][\w']+ (?:idea|suggestion)(?=,)")
_REACH = 12
_CONDITION = re.compile(r"\b(?:if|unless|in case|provided that|as long as|otherwise|depending)\b", re.I)
_JOKE = re.compile(
    r"[:;]-?[)(DP](?!\w)|[😀-🙏🤣🤪🤡]|\b(?:lol|rofl|ha(?:ha)+|kidding|joking|jk|yeah,? right|pigs fly"
    r"|hell freezes)\b|\s/s\b",
    re.I,
)
_TAKEN_BACK = re.compile(
    r"(?:just|only) (?:kidding|joking)|(?:kidding|jk|lol|ha(?:ha)+|not!|/s)(?!\w)|[:;]-?[)DP]|[😀-🙏🤣]", re.I
)
_LEANING_START = re.compile(
    r"(?:and|but|or|so|then|thus|hence|because|since|which|though|however|instead|plus|also|yet|same|both"
    r"|either|neither"
    r"|he|she|his|her|its|their|such|another|others?|the (?:other|same|first|second|last) (?:one|is|was)|e\.g|i\.e"
    r"|for (?:example|instance)|in (?:other words|which case))\b",
    re.I,
)
_POINTER = re.compile(
    rf"""\b(?:(?:this|these|those)(?!\ (?:time|week|weekend|month|quarter|year|morning|afternoon|evening
      |{WEEKDAY}|{MONTH})\b)
      |(?:the|see|as)\ (?:above|below)|(?:above|below)(?!\ (?:[-\d]|zero|freezing))|here|the\ (?:latter
      |former|same(?!\ (?:day|week|time)))
      |(?:^|(?<=\ do\ )|(?<=\ on\ )|(?<=\ of\ )|(?<=\ to\ )|(?<=\ for\ )|(?<=\ with\ )|(?<=\ in\ )
      |(?<=\ at\ )|(?<=wards\ )|(?<=\ about\ )|(?<=\ from\ ))that
      |that(?=[.,!]|$|\ (?:one|way|by|tomorrow|today)\b)|there(?=[.,!]|$))\b""",
    re.I | re.X,
)
_PRONOUN = re.compile(
    r"\b(?:[Ii]t(?!(?:'s| is| was| has been) (?:not )?(?:\w*possible|decided|agreed|forbidden|mandatory|allowed) t)"
    r"|[Tt]hey|them|him|[Hh]e|[Ss]he)\b"
)
_INTRODUCTION = re.compile(r"^This is (?=the (?:first|initial|last|final) )")
_THING = re.compile(r"\b(?:the|a|an|our|every|each|all) \w+|(?<=\w )[A-Z]\w+|^(?!We\b|I\b)[A-Z]\w+ (?!will\b)\w+ ")


class ProseSentence(NamedTuple):
    span: Span
    text: str
    """On one line, with straight apostrophes and no marks of emphasis."""
    block: int
    """Sentences of one paragraph share it."""
    item: bool
    """It opens an entry of a list."""
    joking: bool


def sayings(text: str) -> list[ProseSentence]:
    found: list[ProseSentence] = []
    for block, within in enumerate(_prose(text)):
        for start, end in sentences(text, within):
            item = ITEM.match(text, start, end)
            start = item.end() if item else start
            start = lead.end() if (lead := _LEAD_IN.match(text, start, end)) else start
            said = flat(text[start:end]).replace("’", "'").replace("**", "")
            if found and _TAKEN_BACK.match(said):
                found[-1] = found[-1]._replace(joking=True)
            if any(map(str.isalpha, said)):
                numbered = bool(item) or bool(
                    ITEM.fullmatch(text, text.rfind("\n", max(0, start - 16), start) + 1, start)
                )
                found.append(ProseSentence((start, end), said, block, numbered, bool(_JOKE.search(said))))
    return found


def is_sincere(saying: ProseSentence) -> bool:
    """Asserted by its writer: not asked, hedged, joked, trailed off or put in somebody's mouth."""
    text = LINK.sub("link", saying.text)
    return not (
        saying.joking
        or is_question(text.rstrip("!"))
        or _HEDGE.search(_CREDIT.sub("", text))
        or text.startswith(('"', "“", "("))
        or text.endswith(("..", "…"))
        or text.count("(") != text.count(")")
    )


def is_supposed(said: list[ProseSentence], at: int) -> bool:
    """It follows "My proposal:" or "Take this scenario:", so it is no more settled than they are."""
    return any(
        saying.text.endswith(":") and (_SUPPOSING.search(saying.text) or _HEDGE.search(saying.text))
        for saying in said[max(0, at - _REACH) : at]
        if said[at].item or said[at].block - saying.block <= 1 or _is_own_proposal(saying.text)
    )


def _is_own_proposal(text: str) -> bool:
    """What the writer proposes may run over several paragraphs."""
    return bool(_PROPOSING.search(text) and re.search(r"\b(?:I|[Ww]e|[Mm]y|[Oo]ur)\b", text))


def is_conditional(text: str) -> bool:
    return bool(_CONDITION.search(text))


def stands_alone(text: str) -> bool:
    """It points to nothing outside itself."""
    text = LINK.sub("link", text)
    text = _INTRODUCTION.sub("", text)
    if _LEANING_START.match(text) or _POINTER.search(text):
        return False
    pronoun = _PRONOUN.search(text)
    return not pronoun or bool(_THING.search(text, 0, pronoun.start()))


def with_context(said: list[ProseSentence], at: int) -> Span | None:
    """The sentence, with the one before it where it leans on that. None if even the two don't stand alone."""
    saying = said[at]
    if stands_alone(saying.text):
        return saying.span
    before = said[at - 1]
    near = at and saying.span[0] - before.span[1] <= 2 and before.text.endswith(".") and not saying.item
    if near and is_sincere(before) and stands_alone(before.text):
        return before.span[0], saying.span[1]
    return None


def with_list(text: str, span: Span) -> Span | None:
    """A sentence that ends in a colon is nothing without the list or link that it announces."""
    start, end = span
    if not text[start:end].rstrip("*").endswith(":"):
        return span
    stop, open_item = end, False
    for line in re.finditer(r"\n([^\n]*)", text[end : start + 2 * LONGEST_QUOTE]):
        entry = bool(ITEM.match(line[1]))
        if entry or LINK.fullmatch(line[1].strip()) or (open_item and line[1].strip()):
            stop, open_item = end + line.start() + len(line[0].rstrip()), entry or open_item
        elif line[1].strip():
            break
        else:
            open_item = False
    return (start, stop) if end < stop < start + 2 * LONGEST_QUOTE else None


def _prose(text: str) -> Iterator[Span]:
    """Runs of lines that a person wrote as sentences. A short line that the next doesn't continue ends a run."""
    start, at, fenced, patch, previous = 0, 0, False, False, ""
    for line in text.split("\n"):
        fence = line.lstrip().startswith(("```", "~~~"))
        fenced ^= fence
        patch = line.startswith(("diff --", "@@ ")) or (patch and (not line or line.startswith(_IN_A_PATCH)))
        if fenced or fence or patch or not line.strip() or _MACHINE.search(line):
            yield start, max(start, at - 1)
            start = at + len(line) + 1
        elif at > start and line[0].isupper() and _is_whole(previous):
            yield start, at - 1
            start = at
        at, previous = at + len(line) + 1, line.rstrip()
    yield min(start, len(text)), len(text)


def _is_whole(line: str) -> bool:
    """Mail is wrapped near 72 columns, so a line well under or over that was ended on purpose."""
    unfinished = re.search(r"(?:[.!?:]|\b(?:the|a|an|of|to|in|on|by|for|from|with|and|or|is|are|that))$", line[-8:])
    return not unfinished and not 55 <= len(line) <= 82
