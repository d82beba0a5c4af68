"""Reads examples whose varying words are in braces, and finds the words that stand in that place in a sentence."""

import re
from collections.abc import Iterable
from functools import cache
from pathlib import Path

from journeyman.inference.examples import Examples, read_examples
from journeyman.language.detection import is_small_word, known_language_of
from journeyman.work.looking_up import words_of

_SLOT = re.compile(r"\{[^}]*\}")
_WORD = re.compile(r"[\w.+-]+@[\w.-]*\w|[^\W_]{2,}")


@cache
def examples_with_slots(folder: Path) -> Examples:
    by_label = read_examples([folder])
    return Examples({label: [re.sub(r"[{}]", "", each) for each in some] for label, some in by_label.items()})


def filling(sentence: str, folder: Path, labels: Iterable[str]) -> str:
    """Give a sentence's words without those that the examples with these labels have outside their braces."""
    usual, language = set().union(*(_usual(folder)[label] for label in labels)), known_language_of(sentence)

    def varies(found: re.Match[str]) -> bool:
        is_a_name = found.start() > 0 and found[0][0].isupper()  # as Di and Will are, though they are small words too
        return not (words_of(found[0]) <= usual or (is_small_word(found[0], language) and not is_a_name))

    return " ".join(found[0] for found in _WORD.finditer(sentence) if varies(found))


@cache
def _usual(folder: Path) -> dict[str, set[str]]:
    return {label: words_of(_SLOT.sub(" ", "\n".join(some))) for label, some in read_examples([folder]).items()}
