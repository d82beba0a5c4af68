"""Finds the values in a text by their form: sums of money, dates, times, lengths of time, figures, codes and names."""

import re
from collections import defaultdict
from collections.abc import Mapping
from functools import cache, lru_cache

from journeyman.language import locale_files
from journeyman.language.identifiers import identifiers_in
from journeyman.language.terms import terms

_FIGURE = r"\d(?:[\d.,]| (?=\d{3}\b))*(?<![.,])"
_CURRENCY = r"[$€£¥]|\b(?:EUR|USD|GBP|CHF|CAD|AUD|SEK|NOK|DKK|PLN|JPY|INR)\b"
_AFTER_A_PRICE = "a|an|per|each|for|all|in|and|or|plus|not|tops|max"
_NAME = re.compile(r"(?<![\w'’])[^\W\d_a-zà-ÿ][^\W\d_]+")


@lru_cache(maxsize=4096)  # one question or import after another weighs the same sentences
def values_in(text: str) -> Mapping[str, frozenset[str]]:
    """Give the values of each kind. A figure counts as the first kind that fits it."""
    found = defaultdict[str, set[str]](set)
    for kind, pattern in _patterns().items():
        if kind == "measure":  # it is a count too, and the word after it stays in the text
            found[kind] = set(pattern.findall(text))
            continue
        found[kind] |= {re.sub(r"[\s,]", "", each).casefold() for each in pattern.findall(text)}
        if kind == "duration":
            found["code"] |= identifiers_in(pattern.sub(" ", text))
        text = pattern.sub(" _ ", text)
    # The first word of a sentence has a capital anyway.
    inner = (each for each in _NAME.finditer(text) if text[: each.start()].rstrip()[-1:] not in ("", ".", "!", "?"))
    found["name"] = set(terms(" ".join(each[0] for each in inner)))
    return {kind: frozenset(values) for kind, values in found.items() if values}


@cache
def _patterns() -> dict[str, re.Pattern[str]]:
    def words(kind: str, shortest: int) -> str:
        tables = (locale_files.load(code, "times")["values"][kind] for code in locale_files.languages())
        entries = {each.replace("_", " ") for table in tables for listed in table.values() for each in listed.split()}
        return "|".join(
            sorted((each for each in entries if len(each) >= shortest), key=lambda each: (-len(each), each))
        )

    english = locale_files.load(locale_files.ENGLISH, "times")["values"]["number"]
    number = "|".join([_FIGURE, *(listed.split()[0] for value, listed in english.items() if value != "1")])
    month, currency_word = words("month", 3), r"(?:(?-i:p|c)|pence|cents?|euros?|d[oó]l\w+|pounds?|quid)\b"
    patterns = {
        "code": r"\S+@\S+\w|https?://\S+|\+?\d{2,4}(?:[ -]\d{2,4}){2,}",
        "percent": rf"(?:{number}) ?(?:%|per ?cent|prozent|por ciento|pour cent)",
        "money": rf"(?:{_CURRENCY}) ?{_FIGURE}|{_FIGURE} ?(?:{_CURRENCY}|{currency_word})",
        "clock": (
            r"\b\d\d?(?::\d\d(?: ?[ap]m)?|(?:\.\d\d)? ?(?:[ap]m|uhr|o['’]clock)\b|h(?:\d\d)?\b)"
            r"|\b(?:noon|midday|midnight)\b"
        ),
        "date": (
            rf"\b(?:\d\d?(?:st|nd|rd|th|er|\.)? (?:of |de )?(?:{month})|(?:{month}) \d\d?(?:st|nd|rd|th)?"
            rf"|\d\d?(?:st|nd|rd|th)|\d{{4}}-\d\d-\d\d|{words('month', 5)}|(?:{words('weekday', 5)})s?)\b"
        ),
        "duration": (
            rf"\b(?:{number}|an?|one|half an?)[ -](?:{words('unit', 3)})\b"
            r"|\b(?:dai|week|fortnight|month|quarter|year)ly\b"
        ),
        "measure": rf"(?<![\w-])(?:{number}) ?(?!(?:{_AFTER_A_PRICE})\b)[^\W\d_]+",
        "count": rf"(?<![\w-])(?:{number})(?![a-z]{{3}})",
    }
    return {kind: re.compile(pattern, re.IGNORECASE) for kind, pattern in patterns.items()}
