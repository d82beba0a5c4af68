"""Reads the day by which something is to be done, and by how long it is put off."""

import re
from collections.abc import Sequence
from contextlib import suppress
from datetime import date, timedelta
from typing import NamedTuple

from dateutil.relativedelta import relativedelta

from journeyman.language.times.choosing import DAY_FIELDS, Unclear, runs_in
from journeyman.language.times.grammar import Phrase, phrases_in
from journeyman.language.times.schedule import day_of
from journeyman.language.times.words import Word, words_of

LONG_AHEAD = timedelta(days=300)
"""A date without a year that is further ahead than this has just gone by."""
_DAYS_IN = {"days": 1, "workdays": 1, "weeks": 7, "fortnights": 14, "months": 30}


class Deadline(NamedTuple):
    day: date | None
    """None where its words could mean more than one day."""
    start: int
    end: int
    is_a_weekday: bool = False
    """Only a weekday is named, so the week is a guess."""


def deadline_in(text: str, today: date, language: str) -> Deadline | None:
    """Take the last day that follows a word such as "by", or else the last day. A period counts by its end."""
    try:
        return _deadline(text, today, language)
    except Unclear:  # as in "not Tuesday, Friday"
        pass
    for clause in reversed(list(re.finditer(r"[^,;–—]+?(?= - |[,;–—]|$)", text))):
        with suppress(Unclear):
            if found := _deadline(clause[0], today, language):
                return found._replace(start=clause.start() + found.start, end=clause.start() + found.end)
    return Deadline(None, len(text), len(text))


def delay_in(text: str, language: str) -> int | None:
    """Give the days in a length of time such as "two more days" or "another week"."""
    words = words_of(text, language)
    for at, word in enumerate(words):
        if days := _DAYS_IN.get(word.kinds.get("unit", "")):
            counts = [
                each.kinds.get("number", 1)
                for each in words[max(at - 2, 0) : at]
                if each.is_a("number", "one", "further")
            ]
            return days * int(max(counts)) if counts else None
    return None


def _deadline(text: str, today: date, language: str) -> Deadline | None:
    words = words_of(text, language)
    runs = [each for each in runs_in(text, words, _phrases(words)) if _sets_a_day(words, each)]
    if not runs:
        return None
    run = max(
        runs, key=lambda each: (_start(words, each) < each.first or words[each.first].is_a("deadline"), each.first)
    )
    fields = {name: value for name, value in run.fields.items() if name != "clock"}
    if "period" in fields and not fields.keys() & {"weekday", "date", "nth", "edge"}:
        fields["edge"] = "end"
    try:
        day = day_of(fields, today) or today
    except (Unclear, ValueError, OverflowError):
        day = None
    start, end = words[_start(words, run)].start, words[run.after - 1].end
    if day and day - today > LONG_AHEAD and "span" not in fields and not re.search(r"\d{4}", text[start:end]):
        day -= relativedelta(years=1)
    return Deadline(day, start, end, DAY_FIELDS & fields.keys() == {"weekday"} and "which" not in fields)


def _phrases(words: Sequence[Word]) -> list[Phrase]:
    """Read "by 8th" as a date, and "Tuesday to Thursday" as the day that it moves to."""
    phrases = [
        Phrase(each.after - 1, each.after, {"weekday": each.fields["on_days"][-1]})
        if "on_days" in each.fields and words[each.first].is_a("weekday")
        else each
        for each in phrases_in(words)
    ]
    taken = {at for each in phrases for at in range(each.first, each.after)}
    bare = [
        Phrase(at, at + 2, {"date": (None, None, words[at].kinds["number"]), "weak": True})
        for at in range(1, len(words) - 1)
        if words[at - 1].is_a("deadline")
        and words[at].is_a("digits")
        and words[at + 1].is_a("suffix")
        and at not in taken
    ]
    return sorted([*phrases, *bare], key=lambda each: each.first)


def _start(words: Sequence[Word], run: Phrase) -> int:
    """Give the first word of a day's phrase, with a "due by" or a "Deadline:" before it."""
    at = run.first
    while at and (
        words[at - 1].is_a("deadline") or (at > 1 and words[at - 1].text == ":" and words[at - 2].is_a("deadline"))
    ):
        at -= 1
    return at


def _sets_a_day(words: Sequence[Word], run: Phrase) -> bool:
    """Tell a deadline from a day that describes a thing, as in "the Monday meeting", or that no longer holds."""
    is_led = _start(words, run) < run.first
    if not (DAY_FIELDS & run.fields.keys() or (is_led and run.fields.get("as_written"))) or "every" in run.fields:
        return False
    before, after = words[run.first - 1] if run.first else None, next(iter(words[run.after :]), None)
    if (before and before.is_a("last", "bygone")) or words[run.first].is_a("bygone"):
        return False
    if after and after.is_a("possessive"):
        return is_led
    names_a_thing = bool(after and after.text.isalpha() and not after.kinds.keys() - {"capitals", "city"})
    return not (names_a_thing and (run.fields.get("weak") or (words[run.first].is_a("determiner") and not is_led)))
