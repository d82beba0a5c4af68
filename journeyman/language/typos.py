"""Recognises and corrects typing mistakes."""

import calendar
import re
from collections.abc import Callable, Iterable

from journeyman.language.terms import terms

_WORD = re.compile(r"(?<![\w@./-])[A-Za-z]{4,24}(?![\w@/-]|\.\w)")
_KEY_WORDS = (
    *("remind", "reminder", "remember", "summarise", "summarize", "summary", "attachment", "cancel", "status"),
    *("digest", "changed", "about", "knows", "please", "tomorrow", "what", "when", "where", "which", "should"),
    *(name.lower() for name in calendar.day_name),
)
_SHORTENED = {"wich": "which", "wht": "what", "shoud": "should", "hwo": "how"}


def is_typo(typed: str, meant: str, shortest: int = 7) -> bool:
    """Two letters swapped, one doubled, or one left out of a long word. A wrong letter is too often another word."""
    if typed == meant or typed[:1] != meant[:1] or abs(len(typed) - len(meant)) > 1:
        return False
    for at in range(1, len(meant)):
        head, letter, tail = meant[:at], meant[at], meant[at + 1 :]
        slips = [head + tail[:1] + letter + tail[1:], head + letter * 2 + tail]
        slips += [head + tail] if tail and len(meant) >= shortest else []
        if letter.isalpha() and typed in slips:
            return True
    return False


def respelled(question: str, texts: Iterable[str], is_word: Callable[[str], bool]) -> str:
    """What is no word, and in none of the texts, becomes the one word there that it is a slip for."""
    odd = {word for word in _WORD.findall(question) if terms(word) and not is_word(word)}
    if not odd:
        return question
    written = {word.lower() for text in texts for word in _WORD.findall(text)}
    known, mended = set(terms(" ".join(written))), {}
    for word in (each for each in odd if not known.issuperset(terms(each))):
        meant = sorted(each for each in written if is_typo(word.lower(), each, 5) or _misspelt(word, each))
        if len({tuple(terms(each)) for each in meant}) == 1:
            mended[word] = meant[0].title() if word.istitle() else meant[0]
    return _WORD.sub(lambda word: mended.get(word[0], word[0]), question)


def _misspelt(typed: str, meant: str) -> bool:
    """One wrong letter in a long word. In a name, that makes another name."""
    comparable = typed.islower() and len(typed) == len(meant) > 6 and typed[0] == meant[0]
    return comparable and sum(one != other for one, other in zip(typed, meant, strict=True)) == 1


def mended(text: str) -> str:
    """Correct typing mistakes in the few words that a request turns on."""
    return re.sub(r"\b[A-Za-z]{3,12}\b", lambda word: _meant(word[0].lower()) or word[0], text)


def _meant(typed: str) -> str | None:
    return _SHORTENED.get(typed) or next((each for each in _KEY_WORDS if is_typo(typed, each)), None)
