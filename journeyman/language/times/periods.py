"""Reads the period that a list is asked for."""

from datetime import datetime
from typing import NamedTuple

from journeyman.language.times.words import words_of

_DAYS_IN = {"days": 1, "workdays": 1, "weeks": 7, "fortnights": 14, "months": 30, "years": 365}


class Period(NamedTuple):
    days: int | None = None
    """Up to now."""
    month: int | None = None
    """The latest month of this number."""


def period_in(text: str, now: datetime, language: str) -> Period | None:
    words = words_of(text, language)
    for before, word, after in zip([None, *words], words, [*words[1:], None], strict=False):
        if "month" in word.kinds and before and before.is_a("joint", "object"):
            return Period(month=word.kinds["month"])
        if days := _DAYS_IN.get(word.kinds.get("unit", "")):
            if before and "number" in before.kinds:
                return Period(days=days * before.kinds["number"])
            is_whole = (
                before
                and before.is_a("last")
                and not (words.index(before) and words[words.index(before) - 1].is_a("determiner"))
            )
            if days > 1:  # on a Friday, "last week" began eleven days ago
                return Period(days=days * (2 if days == 7 and (is_whole or (after and after.is_a("last"))) else 1))
        if "weekday" in word.kinds and before and before.is_a("object"):
            return Period(days=(now.weekday() - word.kinds["weekday"]) % 7 + 1)
    return None
