"""Finds the figures of a text in a form that can be compared, however each was written."""

import re
from decimal import Decimal
from functools import cache

from journeyman.language.locale_files import folded, languages, load

Readings = frozenset[Decimal]
_DIGITS = re.compile(r"\d{1,3}(?:[ \u00a0\u202f']\d{3})+(?!\d)(?:[.,]\d+)?|\d+(?:[.,]\d+)*")
_SCALE = re.compile(r" ?(k|thousand|tausend|mil|mille|m|mio|millions?|millionen|millones|bn|billion)\b", re.IGNORECASE)
_SCALES = {"k": 3, "thousand": 3, "tausend": 3, "mil": 3, "mille": 3, "bn": 9, "billion": 9}
_AFTERNOON = re.compile(r"(?:[:.]\d\d)? ?p\.?m\b", re.IGNORECASE)


def figures_in(text: str, language: str | None = None) -> dict[str, Readings]:
    """Give each figure with its possible values: "1.800" is 1.8 or 1800. Words count in `language`, or in any."""
    found: dict[str, Readings] = {}
    for match in _DIGITS.finditer(text):
        values = _values(match[0][:30])
        if scale := _SCALE.match(text, match.end()):
            values |= {each * 10 ** _SCALES.get(scale[1].lower(), 6) for each in values}
        if _AFTERNOON.match(text, match.end()):
            values |= {each + 12 for each in values}
        found[match[0]] = found.get(match[0], frozenset()) | values
    words = _number_words(language)
    for first, second in re.findall(r"([^\W\d_]+)(?=[- ]([^\W\d_]+)|\b)", folded(text)):
        if first in words:
            joined = [words[first] + words[second]] if words[first] >= 20 and words.get(second, 10) < 10 else []
            found[f"{first} {second}" if joined else first] = frozenset(map(Decimal, [words[first], *joined]))
    return found


def values_of(text: str) -> set[Decimal]:
    """Give every value that a text could be said to state, with the parts of such figures as 15.02.2027."""
    parts = {Decimal(part) for each in re.findall(r"\d+(?:\.\d\d?)+\b", text) for part in each.split(".")}
    return parts.union(*figures_in(text).values())


def _values(written: str) -> set[Decimal]:
    groups = re.split(r"[.,]", re.sub(r"[^\d.,]", "", written))
    values = {Decimal("".join(groups))} if all(len(each) == 3 for each in groups[1:]) else set()
    return values | ({Decimal(f"{''.join(groups[:-1])}.{groups[-1]}")} if groups[1:] else set())


@cache
def _number_words(language: str | None) -> dict[str, int]:
    return {
        folded(word): int(value)
        for code in ([language] if language else languages())
        for value, words in load(code, "times")["values"]["number"].items()
        for word in words.split()
    }
