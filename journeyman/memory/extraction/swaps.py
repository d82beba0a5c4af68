"""A choice between plain things, which no capital or digit marks as values: "paper bags instead of foil bags"."""

import re

from journeyman.language.dates import WEEKDAY
from journeyman.language.terms import terms
from journeyman.memory.extraction.forms import form
from journeyman.memory.extraction.frames import unframed

_GIVING_UP = form(
    r"""\b(?:instead of|rather than|in place of) (?P<rest>[^,;]+)
    |\b(?:(?:switch|mov|chang)\w* from (?P<left>[^,;]+?) to|replac(?:e|ing) (?P<ousted>[^,;]+?) with)\b"""
)
_WORD = re.compile(r"\w+(?:[.']\w+)*")
_OPENING = form(r"^\W*we(?:'ll|'ve|'re| +(?:will|have|are|to))*\b")
_ARTICLES = ("a", "an", "the", "our")
_MEASURE = re.compile(r"[\d.]+ ?(?:[kmc]?[glm]|oz|lb|inch|litr|liter|gram)")
_FOR_A_WHILE = form(rf"\b(?:{WEEKDAY}|today|tonight|tomorrow|next|last|temporarily|sometimes|occasionally)s?\b")
_LONGEST_CHOICE = 3


def swaps(older: str, newer: str) -> bool:
    """The newer names what the older chose as given up, and but for the choice they say the same."""
    found = _GIVING_UP.search(newer)
    if not found or _GIVING_UP.search(older):
        return False
    given_up, kept = _parted(found)
    old, new = _words(older), _words(kept)
    start = _alike(old, new)
    end = _alike(old[start:][::-1], new[start:][::-1])
    gone, come = old[start : len(old) - end], new[start : len(new) - end]
    if not (start and gone and come and given_up) or not set(given_up) <= set(old) or set(given_up) & set(come):
        return False
    # Any other word may say which bags are meant, or when. A size doesn't, unless the new choice has one too.
    unnamed = " ".join(word for word in gone if word not in given_up)
    sized = _MEASURE.fullmatch(unnamed) and gone[-1] in given_up and not _MEASURE.search(" ".join(come))
    plain = len(come) <= _LONGEST_CHOICE and all(map(terms, come))
    return bool(sized or not unnamed) and plain and _FOR_A_WHILE.findall(older) == _FOR_A_WHILE.findall(newer)


def _parted(found: re.Match[str]) -> tuple[list[str], str]:
    """What is given up, and the sentence without it."""
    before, after = found.string[: found.start()], found.string[found.end() :]
    if not found["rest"]:
        return _words(found["left"] or found["ousted"]), f"{before}use{after}"
    words = [word for word in found["rest"].split() if word not in _ARTICLES]
    end = next((at for at, word in enumerate(words) if not terms(word)), len(words))
    return terms(" ".join(words[:end])), " ".join([before, *words[end:], after])


def _words(text: str) -> list[str]:
    """Stems, and the small words between them, which show where a thing's name ends."""
    words = _WORD.findall(_OPENING.sub("", unframed(text)).casefold())
    return [stem for word in words if word not in _ARTICLES for stem in terms(word) or [word]]


def _alike(one: list[str], other: list[str]) -> int:
    """How many words they begin with in common."""
    shared = min(len(one), len(other))
    return next((at for at in range(shared) if one[at] != other[at]), shared)
