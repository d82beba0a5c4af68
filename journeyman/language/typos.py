"""Recognises and corrects typing mistakes."""

import re
from collections.abc import Callable, Iterable, Mapping
from string import ascii_lowercase

from journeyman.language.ranges import is_unit
from journeyman.language.terms import terms

_WORD = re.compile(r"(?<![\w@./-])[A-Za-z]{3,24}(?![\w@/-]|\.\w|['’](?!s\b))")


def is_typo(typed: str, meant: str, shortest: int = 7) -> bool:
    """Two letters swapped, one doubled, or one left out of a long word. A wrong letter is too often another word."""
    if typed == meant or typed[:1] != meant[:1] or abs(len(typed) - len(meant)) > 1:
        return False
    for at in range(1, len(meant)):
        head, letter, tail = meant[:at], meant[at], meant[at + 1 :]
        mistyped = [head + tail[:1] + letter + tail[1:], head + letter * 2 + tail]
        mistyped += [head + tail] if tail and len(meant) >= shortest else []
        if letter.isalpha() and typed in mistyped:
            return True
    return False


def respelled(text: str, is_known: Callable[[str], bool], nearby: Iterable[str], common: Mapping[str, int]) -> str:
    """Correct the mistyped words of an English question.

    A word stands if memory knows it, or it is a `common` one. Any other becomes the word that it is a typo for,
    taken from the `nearby` texts or else from the common words, the most frequent first.
    """
    written = {word.lower() for each in nearby for word in _WORD.findall(each)}

    def meant(found: re.Match[str]) -> str:
        word, typed = found[0], found[0].lower()
        if typed in common or is_unit(typed) or not word[1:].islower() or not terms(word) or is_known(word):
            return word
        near = sorted(each for each in written if is_typo(typed, each, 5) or _has_a_wrong_letter(word, each))
        if not near and (word.islower() or not found.start()):  # a name may well be new
            near = sorted(_one_edit_from(typed) & common.keys(), key=common.__getitem__)
        return word if not near else near[0].title() if word.istitle() else near[0]

    return _WORD.sub(meant, text)


def _one_edit_from(typed: str) -> set[str]:
    """List the words that this one would be if two letters were swapped, or one was left out or doubled."""
    cuts = [(typed[:at], typed[at:]) for at in range(1, len(typed))]
    swapped = {head + tail[1] + tail[0] + tail[2:] for head, tail in cuts if tail[1:]}
    undoubled = {head + tail[1:] for head, tail in cuts if head[-1] == tail[0]}
    return swapped | undoubled | {head + letter + tail for head, tail in cuts for letter in ascii_lowercase}


def _has_a_wrong_letter(typed: str, meant: str) -> bool:
    """Tell whether a long word differs in one letter. In a name, that would make another name."""
    comparable = typed.islower() and len(typed) == len(meant) > 6 and typed[0] == meant[0]
    return comparable and sum(one != other for one, other in zip(typed, meant, strict=True)) == 1
