"""Telling the plain requests in a message from its questions, by rules alone."""

import re
from typing import NamedTuple

from pydantic import ValidationError

from journeyman.language import typos
from journeyman.language.passages import flat, sentences
from journeyman.language.questions import is_courtesy, without_greeting
from journeyman.language.sentence_kinds import unlisted
from journeyman.work.ability import Ability, every_ability

MOST_REQUESTS = 5

_POLITE = re.compile(
    r"^(?:[^,;]{1,80}, so (?=(?:can|could|would) (?:you|u)\b|please\b))?"
    r"(?:(?:and|also|oh|ok|so|then|now|actually|please|pls|kindly|just|thanks|(?:can|could|would|will) (?:you|u)"
    r"|i(?:'d| would) like you to|i (?:want|need) you to|would you mind|hey|hi|sorry|btw|by the way"
    r"|quickly|maybe|possibly|any chance (?:you|u) (?:can|could)|do me a favou?r and|when you (?:get|have) a \w+"
    r"|(?:it would|it'd) be \w+ if you could|i was wondering if you could)\b[\s,]*)+",
    re.IGNORECASE,
)
_TRAILING = re.compile(
    r"(?:[\s,]+(?:please|pls|plz|thanks|thx|thank you|cheers|for me|at the moment|right now|currently|exactly"
    r"|will you|would you))*[\s.!?]*$",
    re.IGNORECASE,
)
_WISH = re.compile(
    r"^(?:i(?:'d| would) (?:like|love|appreciate)|i (?:want|need)|(?:can|could|may) i)"
    r"(?: (?:to )?(?:get|have|receive))?(?= (?:an?|the) )",
    re.IGNORECASE,
)
_BARE_CONTRACTION = re.compile(r"^(wh(?:at|o|ere))s\b", re.IGNORECASE)


class Understood(NamedTuple):
    requests: list[tuple[Ability, str]]
    """Each with the sentence that asked for it."""
    rest: str


def understand(text: str, worker: str, asker: str) -> Understood:
    text = without_greeting(text, worker)
    spans = [span for span in sentences(text) if not is_courtesy(text[slice(*span)], worker, asker)]
    found: list[tuple[Ability, str]] = []
    rest = []
    for at, (start, end) in enumerate(spans):
        sentence = unlisted(flat(text[start:end]))
        others = [text[part[0][0] : part[-1][1]] for part in (spans[:at], spans[at + 1 :]) if part]
        ability = _heard(sentence, "\n\n".join(others), worker) if len(found) < MOST_REQUESTS else None
        if ability and ability.takes_the_rest and not found:
            return Understood([(ability, sentence)], "")
        if ability:
            found += _joined(sentence, worker) or [(ability, sentence)]
        elif len(found) < MOST_REQUESTS and (both := _joined(sentence, worker)):
            found += both
        else:
            rest.append(sentence)
    return Understood(found, "\n\n".join(rest))


def _joined(sentence: str, worker: str) -> list[tuple[Ability, str]]:
    """Two requests with "and" between them. "Remind me to call and cancel it" is one, so it takes a comma or "me"."""
    for joint in list(re.finditer(r", and | and (?=\w+ me\b|what|who\b)", sentence))[:MOST_REQUESTS]:
        halves = (sentence[: joint.start()], sentence[joint.end() :])
        both = [(ability, half) for half in halves if (ability := _heard(half, "", worker))]
        if len(both) == 2:
            return both
    return []


def _heard(sentence: str, rest: str, worker: str) -> Ability | None:
    named = re.sub(rf"^@?{re.escape(worker)}\b[\s,:]*", "", sentence.replace("’", "'"), flags=re.IGNORECASE)
    return _as_written(named, rest) or _as_written(typos.mended(named), rest)


def _as_written(sentence: str, rest: str) -> Ability | None:
    bare = _BARE_CONTRACTION.sub(r"\1's", _TRAILING.sub("", _POLITE.sub("", sentence)))
    wished = _WISH.sub("send me", bare)
    return _matched(bare, rest) or (_matched(wished, rest) if wished != bare else None)


def _matched(bare: str, rest: str) -> Ability | None:
    for kind in every_ability().values():
        try:
            if ability := kind.heard(bare, rest):
                return ability
        except ValidationError:  # such as a name that is too long to be one, so the sentence is something else
            continue
    return None
