"""Judges a sentence by its opening. What follows "Tell Bo that" or "Track these:" can be about anything."""

import re
from functools import cache

from journeyman.inference.examples import Examples
from journeyman.language.locale_files import any_of
from journeyman.work.ability import ability_examples

TRACK, ASK_PEOPLE, PASS_MESSAGE, OTHER = "track", "ask_people", "pass_message", "other"
CLEAR = 0.6
"""The score at which the opening decides."""
MOST_WORDS = 6
_NAME = r"(?:[\w.+-]{1,64}@[\w.-]{0,200}\w|[^\W\d_a-zà-ÿ][^\W\d_A-Z]+)"
_NAMES = re.compile(rf"(?<= ){_NAME}(?:(?:,? {any_of('and')} |, | & | ){_NAME})*(?![\w'’])(?=(,? [\w'’]+|:)?)")


def opening_of(sentence: str) -> str:
    """Give the words up to the first name and the word after it, with any name as Sam. It is empty if there is none."""
    found = _NAMES.search(sentence)
    if not (found and len(sentence[: found.start()].split()) <= MOST_WORDS):
        return ""
    return f"{sentence[: found.start()]}Sam{found[1] or ''}"


def lead_in(sentence: str) -> str:
    before, colon, _ = sentence.partition(": ")
    return f"{before}:" if colon and " " in before else ""


def decided_by(scores: dict[str, float]) -> str | None:
    return next((label for label in (TRACK, ASK_PEOPLE, PASS_MESSAGE) if scores[label] >= CLEAR), None)


@cache
def opening_examples() -> Examples:
    """Take the openings of the abilities' own examples."""
    found: dict[str, dict[str, None]] = {TRACK: {}, ASK_PEOPLE: {}, PASS_MESSAGE: {}, OTHER: {}}
    for label, sentences in ability_examples().items():
        found[label if label in found else OTHER] |= dict.fromkeys(filter(None, map(opening_of, sentences)))
    return Examples({label: list(some) for label, some in found.items()})
