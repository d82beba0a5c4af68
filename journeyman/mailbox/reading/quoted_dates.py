"""Reads the date that a mail program wrote above a quoted mail. One that could be read in two ways is no date."""

import re
from contextlib import suppress
from datetime import UTC, datetime, timedelta, timezone
from functools import cache

from journeyman.language import locale_files

_CLOCK = re.compile(
    r"(?<![\d.])(\d\d?)[:h](\d\d)(?::\d\d)?(?: ?([ap])\.? ?m\b\.?)?(?: ?(?:gmt|utc)?([+-])([01]\d):?([0-5]\d))?"
)
_YEAR_FIRST = re.compile(r"(?<!\d)(\d{4})(?:[-/.]|年 ?)(\d\d?)(?:[-/.]|月 ?)(\d\d?)(?!\d)")
_YEAR_LAST = re.compile(r"(?<!\d)(\d\d?)([-/.])(\d\d?)\2(\d{4}|\d\d)(?!\d)")
_DAY_FIRST = re.compile(r"(?<!\d)(\d\d?)(?:\.|st|nd|rd|th|er)?[ -](?:de )?([a-z]{3,})\.?,?[ -](?:de )?(\d{4})")
_MONTH_FIRST = re.compile(r"\b([a-z]{3,})\.? (\d\d?)(?:st|nd|rd|th)?,? (\d{4})")
_ZONES_DIFFER_BY = timedelta(hours=26)


def time_in(text: str, carried: datetime | None) -> datetime | None:
    """Find the time in a line. `carried` is when the quoting mail was written, and lends its zone."""
    text = " ".join(locale_files.folded(text).split())
    zone, hour, minute = (carried and carried.tzinfo) or UTC, 0, 0
    if clock := _CLOCK.search(text):
        hour, minute = int(clock[1]), int(clock[2])
        hour = hour % 12 + 12 * (clock[3] == "p") if clock[3] else hour
        if clock[4]:
            zone = timezone(timedelta(hours=int(clock[4] + clock[5]), minutes=int(clock[4] + clock[6])))
    times = set()
    for year, month, day in _days(text):
        with suppress(ValueError):  # such as the 13th month
            times.add(datetime(year, month, day, hour, minute, tzinfo=zone))
    possible = [each for each in times if 1971 <= each.year <= 2200]
    possible = [each for each in possible if not carried or each - carried <= _ZONES_DIFFER_BY]
    return possible[0] if len(possible) == 1 else None


def without_time(text: str) -> str:
    """Return what follows the time or the year in a line, which is where its author stands."""
    ends = [found.end() for found in re.finditer(r"\d[:h]\d\d(?::\d\d)?(?: ?[ap]\.?m\b\.?)?|\b\d{4}\b", text, re.I)]
    return text[max(ends, default=0) :]


def _days(text: str) -> list[tuple[int, int, int]]:
    if found := _YEAR_FIRST.search(text):
        return [(int(found[1]), int(found[2]), int(found[3]))]
    if (found := _DAY_FIRST.search(text)) and (month := _month(found[2])):
        return [(int(found[3]), month, int(found[1]))]
    if (found := _MONTH_FIRST.search(text)) and (month := _month(found[1])):
        return [(int(found[3]), month, int(found[2]))]
    if found := _YEAR_LAST.search(text):
        one, other, year = int(found[1]), int(found[3]), int(found[4])
        year += 0 if year > 99 else 1900 if year > 70 else 2000
        return [(year, other, one)] if found[2] == "." else [(year, other, one), (year, one, other)]
    return []


def _month(word: str) -> int | None:
    months = {month for name, month in _months().items() if name.startswith(word)}
    return months.pop() if len(months) == 1 else None


@cache
def _months() -> dict[str, int]:
    return {
        locale_files.folded(name): int(month)
        for language in locale_files.languages()
        for month, names in locale_files.load(language, "times")["values"]["month"].items()
        for name in names.split()
    }
