"""Dates as people write them. What could mean two days gives none: a wrong deadline is worse than no deadline."""

import calendar
import re
from collections.abc import Callable
from datetime import date, datetime, timedelta

_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_DAYS = ("mon", "tue", "wed", "thu", "fri", "sat", "sun")
NUMBERS = ("one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten", "eleven", "twelve")
_FRIDAY, _SUNDAY = 4, 6

MONTH = (
    r"(?:jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?|sep(?:t|tember)?"
    r"|oct(?:ober)?|nov(?:ember)?|dec(?:ember)?)\b"
)
WEEKDAY = r"(?:mon|tues|wednes|thurs|fri|satur|sun)day"
_WEEKDAY = rf"(?P<weekday>{WEEKDAY}|(?<=by )(?:mon|tues?|wed|thu|thurs?|fri))\b"
_COUNT = rf"(?P<count>\d{{1,3}}|an?|a couple of|{'|'.join(NUMBERS)})"
_DAY, _YEAR = r"(?P<day>\d{1,2})(?:st|nd|rd|th)?\b", r"(?:,? (?P<year>(?:19|20)\d\d)\b)?"
_ISO = r"(?P<year>\d{4})[-/](?P<month>\d\d?)[-/](?P<day>\d\d?)\b"
_DAY_MONTH = rf"{_DAY}\.? (?:of )?(?P<month>{MONTH})(?! (?:be|have|not|need)\b){_YEAR}"
_MONTH_DAY = rf"(?P<month>{MONTH})\.? (?:the )?{_DAY}(?!:\d){_YEAR}"
_NUMERIC = r"(?P<first>\d\d?)(?:/|[.-](?=\d\d?[.-]\d{4}))(?P<second>\d\d?)(?:[/.-](?P<year>\d{4}|\d\d))?\b(?![/.]\d)"
_END = r"(?:end|close) of (?:the )?(?:(?P<which>this|next|last) )?"
_DEADLINE = re.compile(r"\b(?:by|before|until|till|due|than|deadline(?: is)?:?) (?:on )?(?:the )?$")
_BYGONE = re.compile(r"\b(?:last|since|every|each|from|past|dated) (?:the )?$")

Found = dict[str, str]


def due_in(text: str, written: datetime) -> date | None:
    """The day that the text sets, as its writer saw the calendar. A period counts by its last working day."""
    plain, today = " ".join(text.casefold().split()), written.date()
    taken: list[tuple[int, int]] = []
    days: list[tuple[bool, int, date | None]] = []
    for pattern, resolve in _DUE:
        for match in pattern.finditer(plain):
            start, end = match.span()
            if any(start < stop and begin < end for begin, stop in taken):
                continue
            taken.append((start, end))
            before = plain[max(0, start - 24) : start]
            if not _BYGONE.search(before) and not plain.startswith(("'s", "’s"), end):
                days.append((not _DEADLINE.search(before), start, _resolved(resolve, match, today)))
    day = min(days)[2] if days else None
    return day if day and day >= today else None


def as_of(question: str, today: date) -> tuple[str, date | None]:
    """The question without its "as of March", and the last day of the latest such period that has begun."""
    for pattern, resolve in _AS_OF:
        if (match := pattern.search(question)) and (day := _resolved(resolve, match, today)):
            before, after = question[: match.start()].rstrip(" ,("), question[match.end() :].lstrip(" ,:)")
            return (before + after if after[:1] in "?.!" else f"{before} {after}").strip(), day
    return question, None


def _resolved(resolve: Callable[[Found, date], date | None], match: re.Match[str], today: date) -> date | None:
    try:
        return resolve({name: value.casefold() for name, value in match.groupdict().items() if value}, today)
    except (ValueError, OverflowError):  # such as 31 June, which is no day
        return None


def _month(word: str) -> int:
    return int(word) if word.isdigit() else _MONTHS.index(word[:3]) + 1


def _month_end(year: int, month: int) -> date:
    """The month may run over either end of the year."""
    year, month = divmod(year * 12 + month - 1, 12)
    return date(year, month + 1, calendar.monthrange(year, month + 1)[1])


def _in_week(today: date, weeks: int, weekday: int) -> date:
    return today + timedelta(days=7 * weeks + weekday - today.weekday())


def _step(found: Found) -> int:
    return {"next": 1, "last": -1}.get(found.get("which", ""), 0)


def _unambiguous(found: Found) -> Found:
    first, second = int(found["first"]), int(found["second"])
    if first != second and max(first, second) <= 12:
        raise ValueError("Either number could be the month.")
    year = {"year": found["year"].rjust(4, "x").replace("xx", "20")} if "year" in found else {}
    return {"day": str(max(first, second)), "month": str(min(first, second)), **year}


def _coming_date(found: Found, today: date) -> date:
    month, day = _month(found["month"]), int(found["day"])
    if "year" in found:
        return date(int(found["year"]), month, day)
    # A day of the last two months is one that has passed, and not next year's.
    ahead = (month, day) < (today.month, today.day) and (today.month - month) > 2
    return date(today.year + ahead - (month - today.month > 10), month, day)


def _coming_weekday(found: Found, today: date) -> date:
    """ "Next Friday" is the Friday of next week. Said on a Friday, "Friday" is a week away and "this Friday" today."""
    weekday = _DAYS.index(found["weekday"][:3])
    if found.get("which") == "next" or found.get("week") == "next":
        return _in_week(today, 1, weekday)
    days = (weekday - today.weekday()) % 7
    return today + timedelta(days=days or (0 if "this" in found.values() else 7))


def _coming_ordinal(found: Found, today: date) -> date:
    day = int(found["day"])
    return _month_end(today.year, today.month + (day < today.day)).replace(day=day)


def _period_end(found: Found, today: date) -> date:
    step = _step(found)
    match found["unit"]:
        case "week":  # on a Sunday, "this week" is the one about to start
            return max(today, _in_week(today, step or int(today.weekday() == _SUNDAY), _FRIDAY))
        case "weekend":
            return _in_week(today, step, _SUNDAY)
        case "month":
            return _month_end(today.year, today.month + step)
        case "quarter":
            return _month_end(today.year, (today.month + 2) // 3 * 3 + 3 * step)
        case "year":
            return date(today.year + step, 12, 31)
    return today + timedelta(days=step)


def _named_month(found: Found) -> int:
    return int(found["quarter"]) * 3 if "quarter" in found else _month(found["month"])


def _coming_month(found: Found, today: date) -> date:
    month = _named_month(found)
    return _month_end(int(found.get("year", today.year + (month < today.month))), month)


def _shifted(found: Found, today: date, sign: int = 1) -> date:
    word = found["count"]
    count = int(word) if word.isdigit() else NUMBERS.index(word) + 1 if word in NUMBERS else 1 + ("couple" in word)
    if found["unit"] in ("month", "year"):
        end = _month_end(today.year, today.month + sign * count * (12 if found["unit"] == "year" else 1))
        return end.replace(day=min(today.day, end.day))
    if "working" in found:
        days = (today + timedelta(days=n) for n in range(1, 2 * count + 3))
        return [today, *(day for day in days if day.weekday() <= _FRIDAY)][count]
    return today + timedelta(days=sign * count * {"day": 1, "week": 7, "fortnight": 14}[found["unit"]])


def _begun_date(found: Found, today: date) -> date:
    month, day = _month(found["month"]), int(found["day"])
    return date(int(found.get("year", today.year - ((month, day) > (today.month, today.day)))), month, day)


def _begun_month(found: Found, today: date) -> date:
    month = _named_month(found)
    first = month - 2 * ("quarter" in found)
    earlier = first > today.month or "ago" in found or (found.get("which") == "last" and month >= today.month)
    return _month_end(int(found.get("year", today.year - earlier)), month)


def _begun_period(found: Found, today: date) -> date:
    return _in_week(today, _step(found), _SUNDAY) if found["unit"] == "week" else _period_end(found, today)


def _begun_weekday(found: Found, today: date) -> date:
    days = (today.weekday() - _DAYS.index(found["weekday"][:3])) % 7
    return today - timedelta(days=days or 7 * ("which" in found))


Rules = list[tuple[re.Pattern[str], Callable[[Found, date], date | None]]]


def _rules(lead: str, *rules: tuple[str, Callable[[Found, date], date | None]]) -> Rules:
    return [(re.compile(lead + pattern, re.I), resolve) for pattern, resolve in rules]


_NAMED = rf"(?:(?P<month>{MONTH})|q(?P<quarter>[1-4])\b)"
_ON = rf"(?:{WEEKDAY},? )?(?:the )?"
# The more exact form comes first, and takes the words: "Friday 4 March" is no plain "Friday".
_DUE = _rules(
    r"(?<![\w./-])",
    (_ON + _ISO, _coming_date),
    (_ON + _DAY_MONTH, _coming_date),
    (_ON + _MONTH_DAY, _coming_date),
    (
        rf"(?:(?<=by )|(?<=on )|(?<=due )|(?<=before )|(?<=until )|{WEEKDAY},? ){_NUMERIC}",
        lambda found, today: _coming_date(_unambiguous(found), today),
    ),
    (rf"(?:{WEEKDAY},? (?:the )?|the )(?P<day>\d\d?)(?:st|nd|rd|th)\b(?= at\b| and\b|[.,;!)]|$)", _coming_ordinal),
    (rf"a week (?:on|from) {_WEEKDAY}", lambda found, today: _coming_weekday(found, today) + timedelta(days=7)),
    (rf"(?P<week>this|next) week,? (?:on |by )?{_WEEKDAY}", _coming_weekday),
    (rf"(?:eod |cob |end of day )?(?:(?P<which>this|next) )?{_WEEKDAY}(?: (?P<week>this|next) week)?", _coming_weekday),
    (r"(?:the )?day after tomorrow\b", lambda _, today: today + timedelta(days=2)),
    (r"(?:(?:eod|cob|end of (?:the )?day) )?tomorrow\b", lambda _, today: today + timedelta(days=1)),
    (r"(?:today|tonight|this (?:morning|afternoon|evening)|eod|cob|close of business)\b", lambda _, today: today),
    (rf"{_END}{_NAMED}{_YEAR}", _coming_month),
    (rf"{_END}(?P<unit>day|week|month|quarter|year)\b", _period_end),
    (r"(?P<unit>month|quarter|year)[- ]end\b", _period_end),
    (r"(?:the )?week after next\b", lambda _, today: _in_week(today, 2, _FRIDAY)),
    (r"(?:(?P<which>this|next)|over the|at the) (?P<unit>weekend)\b", _period_end),
    (r"(?P<which>this|next) (?P<unit>week|month|quarter)\b", _period_end),
    (r"eow\b", lambda _, today: _period_end({"unit": "week"}, today)),
    (
        rf"(?:in|within) (?:the next )?{_COUNT} (?P<working>working |business )?(?P<unit>day|week|fortnight|month)s?\b",
        _shifted,
    ),
    (
        r"(?:in|within) (?P<hours>24|48|72) ?h(?:ours)?\b",
        lambda found, today: today + timedelta(int(found["hours"]) // 24),
    ),
)
# A bare "in March" is left alone: "What did we decide in March?" asks about March, and not for that time's view.
_AS_OF = _rules(
    rf"\b(?:as of|as at|(?<!be )(?<!come )(?<!get )back in) (?:the )?(?:end of (?:the )?)?(?:{WEEKDAY},? (?=\d"
    rf"|{MONTH}))?",
    (_ISO, _begun_date),
    (r"(?P<year>\d{4})-(?P<month>0[1-9]|1[0-2])\b(?!-)", _begun_month),
    (_DAY_MONTH, _begun_date),
    (_MONTH_DAY, _begun_date),
    (_NUMERIC, lambda found, today: _begun_date(_unambiguous(found), today)),
    (
        rf"(?:(?P<which>this|last) )?{_NAMED}(?:,? (?:of )?(?:(?P<year>\d{{4}})|(?P<ago>last year)"
        rf"|this year))?(?! ?\d)",
        _begun_month,
    ),
    (r"(?P<year>(?:19|20)\d\d)\b(?![-/.]\d)", lambda found, _: date(int(found["year"]), 12, 31)),
    (r"(?P<which>this|last) (?P<unit>week|month|quarter|year)\b", _begun_period),
    (rf"(?:(?P<which>last) )?(?P<weekday>{WEEKDAY})\b(?!,? \d)", _begun_weekday),
    (rf"{_COUNT} (?P<unit>day|week|month|year)s? ago\b", lambda found, today: _shifted(found, today, -1)),
    (r"yesterday\b", lambda _, today: today - timedelta(days=1)),
    (r"(?:today|now)\b", lambda _, today: today),
)
