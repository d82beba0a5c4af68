"""Cutting a note into single items, and telling which are about the person."""

import re
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from journeyman.language.passages import sentences

LONGEST_ITEM = 4000
_BLOCK = re.compile(r"```.*?(?:```|\Z)|[^\n]+|\n[ \t]*(?=\n)", re.DOTALL)
_HEADING = re.compile(r"#{1,6} |\*\*[^*]+\*\*:?$")
_BULLET = re.compile(r"[-*•] +(?:\[[ x]\] )?")
_STEP = re.compile(r"\d{1,2}[.)] |```|\*\*(?:Why|How to apply)")
_GOES_ON = re.compile(
    r"(?:It|Its|This|That|These|Those|They|S?[Hh]e|H(?:is|er)|So|Because|Otherwise|Then|But|Hence|Instead|See|Why)\b"
)
_JOINT = re.compile(r"(?:[,;] (?:and |but |though |also )?| and | but )(?=I(?:['’]\w+)? |[Mm]y )")
_LEANING = (
    r"(?:(?:prefer|like|love|hate|dislike|favou?r|enjoy|want|wish|tend|feel|speak)(?:s|es|e?d|red)?|would rather"
    r"|lives (?:in|near|with)|works? (?:from|best|part|late|early|remotely)|always|never|usually|often"
    r"|can['’]?t stand|(?:does not|doesn['’]t) (?:like|want|work|know)|is (?:learning|feeling|going through)"
    r"|(?:gets|got|was) (?:frustrated|annoyed|confused|upset)|(?:said|says|mentioned) (?:that )?(?:s?he|they)"
    r"|(?:asked|told) (?:me |us )?(?:not to|to (?:always|never|stop|keep)))\b"
)
_AT_WORK = (
    r"(?:(?:fix|add|remov|chang|updat|test|check|deploy|merg|push|implement|refactor|renam|creat|delet|revert|verifi"
    r"|investigat|debugg|notic|tri|confirm|measur|decid|replac|bump|open|clos|review|reproduc|upgrad|migrat|configur"
    r"|install|enabl|disabl|patch|committ|trac|profil|document|releas|pinn|look)(?:e|ed|ing)?"
    r"|found|ran|running|(?:re)?wr(?:ote|itten|iting)|built|building|chose|saw|made|set|split|think|suspect|believe"
    r"|sure|(?:moved|switched) (?:the|it)|a (?:fix|patch|branch|PR))\b"
)
_HELPING = r"(?:am|was|have|had|will|been|just|also|then|now|already|not|(?:could|can|did)(?:n?['’]t|not)?|\w+ly)"
_OF_WORK = r"(?:fix|change|patch|commit|branch|PR|pull|test|analysis|guess|finding)(?:e?s)?\b"
_OF_SOFTWARE = r"(?:session|token|password|account|browser|request|ID|cart|input|role|permission|row)s?\b"
_DONE_TO = r"(?:redirected|logged|signed|shown|sent|prompted|created|authenticated)\b"
_PRIVATE_LIFE = (
    r"(?:diagnosed|pregnan|divorc|therap|hospital|dentist|doctor|sick|illness|funeral|salary|holiday|vacation)"
)
_PERSONAL_HEADING = re.compile(
    r"\b(?:preferences?|personal(?! (?:access|data))|about (?:me|the user)|user profile)\b", re.IGNORECASE
)


class Piece(NamedTuple):
    text: str
    personal: bool


def split(note: str, name: str) -> list[Piece]:
    """Split a note into items. What follows from a personal item, such as its reason, is personal too."""
    personal, pieces = _about(name), list[Piece]()
    for block, under_personal in _blocks(note):
        whole = "\n" in block and any(
            _STEP.match(line) or _BULLET.match(line) for line in map(str.lstrip, block.splitlines())
        )
        parts = [block] if whole else [part for sentence in _sentences(block) for part in _clauses(sentence, personal)]
        for number, part in enumerate(parts):
            own = under_personal or bool(personal.search(part))
            if number and _GOES_ON.match(part) and (pieces[-1].personal or not own):
                pieces[-1] = Piece(f"{pieces[-1].text} {part}", pieces[-1].personal)
            else:
                pieces.append(Piece(part, own))
    return [
        Piece(piece.text[start : start + LONGEST_ITEM], piece.personal)
        for piece in pieces
        for start in range(0, len(piece.text), LONGEST_ITEM)
        if any(map(str.isalnum, piece.text))
    ]


def _about(name: str) -> re.Pattern[str]:
    """Build the pattern for text about a person. It matches in doubt, since sharing can't be taken back."""
    # The product that they work on has users too.
    user = r"(?<!when )(?<!if )(?<!once )the (?:user|person)|^user"
    them = "|".join([user, *map(re.escape, {name, *name.split()[:1]})])
    return re.compile(
        rf"(?<!phase )(?<!part )(?<!type )\b(?-i:I|^i)(?:['’]\w+)?+(?: {_HELPING}\b)*+ (?!{_AT_WORK})"
        rf"|\bI (?:\w+ly|always|never) (?<!finally )(?<!accidentally )(?<!manually )(?<!successfully )"
        rf"|\b(?:{them}) (?:\w+ly |also |much |still )?{_LEANING}|\b(?:{them})\b.{{0,60}}\b{_PRIVATE_LIFE}"
        rf"|^(?:{them}) (?:is|has|uses)\b(?! \w+ing\b| {_DONE_TO})"
        rf"|\b(?:my|(?:{them})['’]s) (?!{_OF_WORK}|{_OF_SOFTWARE})\w"
        r"|\b(?:call|remind|address|ask|give|show|tell|with|for|to) me\b|^(?:prefers|likes|dislikes|wants)\b"
        r"|\bpersonal(?:ly(?! identif)| pref)|^preferences?(?! (?:are|is)\b)\b",
        re.IGNORECASE,
    )


def _sentences(block: str) -> Iterator[str]:
    """Yield whole sentences, however long, since a part of a personal sentence may not look personal."""
    begun = None
    for start, end in sentences(block):
        begun = start if begun is None else begun
        if end - start < 100 or end == len(block) or block[start:end].rstrip('"”’)')[-1:] in ".!?。！？":
            yield block[begun:end]
            begun = None
    if begun is not None:
        yield block[begun:]


def _clauses(sentence: str, personal: re.Pattern[str]) -> list[str]:
    for joint in islice(_JOINT.finditer(sentence), 5):
        before, after = sentence[: joint.start()], sentence[joint.end() :]
        stands_alone = len(before.split()) > 3 and not re.match(
            r"(?:When|If|For|In|On|At|While|Since|Because|As)\b", before
        )
        if stands_alone and personal.search(after) and not personal.search(before):
            return [f"{before}.", after]
    return [sentence]


def _blocks(note: str) -> Iterator[tuple[str, bool]]:
    """Yield a note's paragraphs and bullets. Steps and code stay with the line that brings them in."""
    block, ended = "", False
    personal = 0  # the depth of the personal heading that it is under
    for line in (found[0].rstrip() for found in _BLOCK.finditer(note.replace("\r\n", "\n"))):
        if not line.strip():
            ended = True
            continue
        heading = _HEADING.match(line) or (
            line.endswith(":") and len(line.split()) < 4 and _PERSONAL_HEADING.search(line)
        )
        bullet = _BULLET.match(line)
        belongs = _STEP.match(line) or line[0].isspace() or (bullet and block.partition("\n")[0].endswith(":"))
        if block and not heading and (belongs or not (ended or bullet or (line[0].isupper() and block[-1] in ".!?"))):
            block += f"\n{line}"
        else:
            yield from [(block, personal > 0)] * bool(block)
            block = "" if heading else line[bullet.end() if bullet else 0 :]
            depth = len(line) - len(line.lstrip("#")) or 7
            if heading and not 0 < personal < depth:
                personal = depth if _PERSONAL_HEADING.search(line) else 0
        ended = False
    yield from [(block, personal > 0)] * bool(block)
