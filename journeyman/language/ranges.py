"""Reads figures, and the ranges that a table's cells give, such as "EUR 501 to 5,000" or "over 20 kg"."""

import math
import re
from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

from journeyman.language.locale_files import table_words
from journeyman.language.outline import Cell

_FIGURE = r"\d++(?:[.,]\d++|[ \u202f\xa0]\d{3}\b)*+(?:k\b)?"
_AMOUNT = rf"(?:(?:[^\w\s<>≤≥+–-]|[a-z]{{3}}) ?)?({_FIGURE})(?: ?[^\s\d+–-]{{1,12}}?)?"
_SIGNS = {"at_most": "(?:<=|≤) ?N", "below": "< ?N", "at_least": r"(?:>=|≥) ?N|N ?\+(?: ?\D{1,12})?", "above": "> ?N"}
_UNITS = [
    {name: size for names, size in sizes.items() for each in names.split() for name in (each, f"{each}s")}
    for sizes in (
        {"g gram": 1, "kg kilo kilogram": 1e3, "t tonne": 1e6, "lb": 453.59237, "oz": 28.349523},
        {"mm": 1, "cm": 10, "m metre meter": 1e3, "km kilometre kilometer": 1e6, "mile": 1_609_344},
        {"ml": 1, "l litre liter": 1e3},
        {"minute": 1, "hour": 60, "day": 1440, "week": 10_080, "month": 43_800, "year": 525_600},
    )
]
"""For each quantity, the size of each of its units."""


class Range(NamedTuple):
    low: float
    high: float

    def holds(self, figure: float) -> bool:
        return self.low <= figure <= self.high


def figures_in(text: str) -> dict[str, float]:
    """Give each figure that stands by itself, as it is written and as a number."""
    return {each: _number(each) for each in re.findall(rf"(?<![\w.,/-]){_FIGURE}(?![/-]\d)", text, re.I)}


def is_unit(word: str) -> bool:
    return any(word in sizes for sizes in _UNITS)


def in_unit_of(cells: str, question: str, written: str) -> float:
    """Give a question's figure in the unit that the cells use, so that "500 g" is 0.5 beside "up to 2 kg"."""
    found = re.search(rf"(?<![\w.,]){re.escape(written)}[ -]?([^\W\d]+)", question)
    words = re.findall(r"[^\W\d]+", cells.lower())
    for sizes in _UNITS:
        size, theirs = sizes.get(found[1].lower()) if found else None, [sizes[each] for each in words if each in sizes]
        if size and theirs and size not in theirs:
            return _number(written) * size / theirs[0]
    return _number(written)


def ranges_in(cells: Sequence[Cell]) -> dict[str, Range]:
    """Give a row's ranges by their headings. One may be in two cells, such as "From" and "To"."""
    found = {each.heading: span for each in cells if (span := _range(each.value) or _range(each.heading))}
    ends = {
        end: figures[0]
        for each in cells
        for end in ("from", "to")
        if re.search(rf"\b(?:{table_words(end, 'range')})\b", each.heading, re.I)
        and len(figures := list(figures_in(each.value).values())) == 1
    }
    named = {"" if _range(heading) else heading: span for heading, span in found.items()}
    return named or ({"": Range(ends["from"], ends.get("to", math.inf))} if "from" in ends else {})


def _range(text: str) -> Range | None:
    for kind, pattern in _patterns().items() if len(text) < 60 and any(map(str.isdigit, text)) else ():
        if found := pattern.fullmatch(text):
            first, *rest = map(_number, filter(None, found.groups()))
            above, below = math.nextafter(first, math.inf), math.nextafter(first, -math.inf)
            if rest:
                is_open = re.match(table_words("above", "range").replace(" N", " "), text, re.I)
                return Range(above if is_open else first, rest[0]) if first < rest[0] else None
            lows, highs = {"at_least": first, "above": above}, {"at_most": first, "below": below}
            return Range(lows.get(kind, -math.inf), highs.get(kind, math.inf))
    return None


@cache
def _patterns() -> dict[str, re.Pattern[str]]:
    forms = {kind: f"{table_words(kind, 'range')}|{signs}" for kind, signs in _SIGNS.items()}
    forms["between"] = rf"(?:[^\W\d]+ ){{0,2}}N(?: ?[-–—] ?|,? (?:{table_words('between', 'range')}) )N"
    return {kind: re.compile(form.replace("N", _AMOUNT), re.I) for kind, form in forms.items()}


def _number(written: str) -> float:
    """A comma or a point before exactly three digits parts thousands, unless the figure starts with a zero."""
    digits = re.sub(r"[^\d.,]", "", written)
    whole, mark, rest = digits.rpartition("," if digits.rfind(",") > digits.rfind(".") else ".")
    is_decimal = mark and (len(rest) != 3 or whole == "0" or bool(set(whole) & ({",", "."} - {mark})))
    value = float(re.sub(r"\D", "", whole) + ("." if is_decimal else "") + rest)
    return value * 1000 if written[-1] in "kK" else value
