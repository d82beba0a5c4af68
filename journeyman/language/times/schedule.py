"""Works out the time, and any repetition, that a request asks for. What could mean two times is asked about."""

import re
from datetime import UTC, date, datetime, time, timedelta, timezone, tzinfo
from zoneinfo import ZoneInfo

from dateutil.relativedelta import relativedelta, weekday
from dateutil.tz import datetime_exists

from journeyman.language import locale_files, recurrence
from journeyman.language.detection import language_of
from journeyman.language.messages import say
from journeyman.language.recurrence import Schedule
from journeyman.language.times.choosing import Unclear, choose
from journeyman.language.times.grammar import WORKDAYS, Fields
from journeyman.outcomes import Refused

MORNING, END_OF_DAY = time(9), time(17)
NEARLY_A_YEAR, FURTHEST = timedelta(days=355), timedelta(days=2 * 366)
_DAYS_IN_A_RULE = ("MO", "TU", "WE", "TH", "FR", "SA", "SU")


def schedule_in(text: str, now: datetime, language: str | None = None, usual: time = MORNING) -> Schedule | None:
    """Read words that were written at `now`. Return None if they name no time, and refuse one that is unclear."""
    if language is None:  # a few words may not show their language
        tried = sorted(locale_files.languages(), key=lambda code: code != language_of(text))
        return next(filter(None, (schedule_in(text, now, code, usual) for code in tried)), None)
    try:
        fields = choose(text, language).fields
        found = _resolve(fields, now, usual, locale_files.load(language, "times")["counts_to_24"]) if fields else None
    except Unclear as unclear:
        words = say("unclear_words", words=unclear) if unclear.args else say("unclear_which")
        raise Refused("unclear-time", say("unclear_time", what=words), say("time_again")) from None
    except (ValueError, OverflowError):
        raise Refused("unclear-time", say("no_such_time"), say("time_again")) from None
    # A date just gone by is more likely a slip than a day in next year.
    has_no_year = bool(found and fields.keys() & {"date", "figures"} and not re.search(r"\d{4}", text))
    if found and (found.due <= now or (has_no_year and found.due - now > NEARLY_A_YEAR)):
        raise Refused("unclear-time", say("time_passed"), say("time_again"))
    if found and found.due - now > FURTHEST:
        raise Refused("too-far-ahead", say("too_far_ahead"), say("name_earlier_day"))
    return found


def _resolve(fields: Fields, written: datetime, usual: time, counts_to_24: bool) -> Schedule:
    now = written.astimezone(_zone(fields["zone"])) if "zone" in fields else written
    minutes, days = _span(fields)
    named = _day(fields, written.date())  # "tomorrow" is the writer's, whichever zone the hour is in
    if minutes and not (named or days or "clock" in fields or "sign" in fields):
        return Schedule((now.astimezone(UTC) + minutes).astimezone(now.tzinfo))
    if bool(minutes) != ("sign" in fields and "clock" in fields and not days) or (
        "sign" in fields and days and not named
    ):
        raise Unclear
    day = _moved(named, days, fields, written.date())
    offset = _time_of_day(fields, usual, counts_to_24) + minutes * fields.get("sign", 1)
    if fields.get("clock") in ((0, 0), (24, 0)):  # midnight could be either end of a day
        if day not in (None, now.date()):
            raise Unclear
        offset = timedelta(days=1)
    due = datetime.combine(day or now.date(), time(), now.tzinfo) + offset
    if rule := _rule(fields, due):
        start = due if day and due > now else datetime.combine(now.date(), due.time(), now.tzinfo)
        due = recurrence.next_time(re.sub(r";INTERVAL=\d+", "", rule), start, now)
    elif due <= now:
        due = _later(fields, due, now, has_day=day is not None)
    if "place" in fields and due.astimezone(ZoneInfo(fields["place"])).utcoffset() != due.utcoffset():
        raise Unclear  # "at 9 in Singapore" may be by either clock
    if not datetime_exists(due):
        raise ValueError("The clocks skip it.")
    return Schedule(due, rule)


def day_of(fields: Fields, today: date) -> date | None:
    """Work out the day alone. It may raise `Unclear`, or `ValueError` for one that the calendar lacks."""
    return _moved(_day(fields, today), _span(fields)[1], fields, today)


def _later(fields: Fields, due: datetime, now: datetime, *, has_day: bool) -> datetime:
    """Find what was meant by a time that has already passed today."""
    is_open = "clock" in fields and not ({"half", "part"} & fields.keys() or fields["as_written"]) and due.hour < 12
    if fields.keys() & {"weekday", "date", "days_ahead", "period"} == {"weekday"}:
        return due + timedelta(days=7)
    if is_open and (evening := due + timedelta(hours=12)) > now:
        if not has_day:
            raise Unclear
        return evening
    if not has_day:
        return due + timedelta(days=1)
    return now + timedelta(hours=1) if due.date() == now.date() and "clock" not in fields else due


def _zone(name: str) -> tzinfo:
    if offset := re.fullmatch(r"\w+ ?([+-])(\d+):?(\d*)", name):
        return timezone(int(f"{offset[1]}1") * timedelta(hours=int(offset[2]), minutes=int(offset[3] or 0)))
    return ZoneInfo(name)


def _span(fields: Fields) -> tuple[timedelta, dict[str, float]]:
    """Split a length of time into the part that the clock measures, and the part that the calendar does."""
    parts = {unit: count for unit, count in fields.get("span", ()) if count}
    return timedelta(minutes=parts.pop("minutes", 0), hours=parts.pop("hours", 0)), parts


def _moved(named: date | None, days: dict[str, float], fields: Fields, today: date) -> date | None:
    if not days:
        return named
    if any(count % 1 for count in days.values()):
        raise Unclear
    whole, sign = {unit: int(count) for unit, count in days.items()}, fields.get("sign", 1)
    whole["weeks"] = whole.get("weeks", 0) + 2 * whole.pop("fortnights", 0)
    day: date = named if named and "sign" in fields else today
    for _ in range(whole.pop("workdays", 0)):
        day = _workday(day + timedelta(days=sign), sign)
    day += relativedelta(**{unit: sign * count for unit, count in whole.items()})
    if "sign" in fields or named in (None, today):
        return day
    if "weekday" not in fields or not whole["weeks"]:
        raise Unclear
    return day + timedelta(days=fields["weekday"] - day.weekday())  # "in two weeks, on Friday"


def _workday(day: date, direction: int) -> date:
    while day.weekday() not in WORKDAYS:
        day += timedelta(days=direction)
    return day


def _day(fields: Fields, today: date) -> date | None:
    """Find the one day that all the fields agree on."""
    unit, ahead = fields.get("period", ("", 0))
    days = set()
    if "days_ahead" in fields:
        days.add(today + timedelta(days=fields["days_ahead"]))
    if "figures" in fields:
        days.add(_date(_figures(fields["figures"]), today))
    if unit == "weeks":
        monday = today + timedelta(days=7 * ahead - today.weekday())
        days.add(monday + timedelta(days=fields.get("weekday", 4 if "end" in fields.get("edge", "") else 0)))
    elif "date" in fields and not unit:
        days.add(_date(fields["date"], today))
    elif fields.keys() & {"date", "nth", "edge", "month"} or ahead:
        days.add(_in_a_month(fields, today, ahead))
    if "weekday" in fields and not days:
        return _weekday(fields["weekday"], fields.get("which"), today, has_hour="clock" in fields)
    if len(days) > 1 or any(fields.get("weekday", day.weekday()) != day.weekday() for day in days):
        raise Unclear
    return min(days, default=None)


def _weekday(wanted: int, which: str | None, today: date, *, has_hour: bool) -> date:
    ahead = (wanted - today.weekday()) % 7
    if which == "next" and 0 < ahead < 7 - today.weekday():  # people mean either this week's or the one after
        raise Unclear
    return today + timedelta(days=ahead or (0 if has_hour and not which else 7))


def _figures(written: str) -> tuple[int | None, int, int]:
    one, other, *year = map(int, re.findall(r"\d+", written))
    if "-" in written:
        return one, other, year[0]
    if "/" in written and one != other and max(one, other) <= 12:
        raise Unclear(written)
    month, day = (one, other) if other > 12 else (other, one)
    return 2000 + year[0] % 100 if year else None, month, day


def _date(written: tuple[int | None, int | None, int], today: date) -> date:
    """Take the next such date, where the year or the month is left out."""
    year, month, day = written
    if month is None:
        first = today + relativedelta(day=1, months=day < today.day)
        return first.replace(day=day)
    return date(year or today.year + ((month, day) < (today.month, today.day)), month, day)


def _in_a_month(fields: Fields, today: date, ahead: int) -> date:
    def within(first: date) -> date:
        if "nth" in fields:
            day, number = fields["nth"]
            return first + relativedelta(day=31 if number < 0 else 1, weekday=weekday(day, number))
        if "date" in fields:
            return first.replace(day=fields["date"][2])
        edge = fields.get("edge", "start")
        day = first + relativedelta(day=31) if "end" in edge else first
        return _workday(day, -1 if "end" in edge else 1) if "workdays" in edge else day

    if "month" in fields:
        year = fields.get("year") or today.year + (fields["month"] < today.month)
        return within(date(year, fields["month"], 1))
    day = within(today + relativedelta(day=1, months=ahead))
    return day if day >= today else within(today + relativedelta(day=1, months=1))


def _time_of_day(fields: Fields, usual: time, counts_to_24: bool) -> timedelta:
    if "clock" not in fields:
        return timedelta(hours=fields.get("part", usual.hour))
    hour, minutes = fields["clock"]
    half = fields.get("half") or ("part" in fields and ("am" if fields["part"] < 12 else "pm"))
    part = fields.get("part", 12)
    if hour == 12 and minutes < 0 and "part" in fields:
        hour, minutes = 11, 60 + minutes
    # "Tonight at 1" and "12 in the morning" may lie on either side of midnight.
    is_about_midnight = (part >= 18 and (hour < (6 if part == 21 else 4) or hour == 12)) or (
        part < 12 and hour == 12 and "half" not in fields
    )
    if (half == "am" and hour > 12) or is_about_midnight:
        raise Unclear
    if "half" in fields and not (hour == 12 and minutes < 0):
        hour = hour % 12 + 12 * (half == "pm")
    elif half:
        hour += 12 * (half == "pm" and hour < 12)
    elif not fields["as_written"] and 0 < hour < (5 if counts_to_24 else 7):  # "at 3" is in working hours
        hour += 12
    return timedelta(hours=hour, minutes=minutes)


def _rule(fields: Fields, first: datetime) -> str | None:
    if not fields.keys() & {"every", "on_days"}:
        return None
    unit, interval = fields.get("every", ("weeks", 1))
    days = ",".join(_DAYS_IN_A_RULE[each] for each in sorted(fields.get("on_days", [first.weekday()])))
    if unit not in ("days", "weeks", "months") or not interval:
        raise Refused("unclear-time", say("repeats_only"), say("time_again"))
    step = f";INTERVAL={interval}" * (interval > 1)
    if unit == "weeks" or "on_days" in fields:
        return f"FREQ=WEEKLY;BYDAY={days}{step}"
    if unit == "days":
        return f"FREQ=DAILY{step}"
    if "nth" in fields:
        return f"FREQ=MONTHLY;BYDAY={fields['nth'][1]}{_DAYS_IN_A_RULE[fields['nth'][0]]}{step}"
    edge = fields.get("edge", "")
    if "workdays" in edge:
        return f"FREQ=MONTHLY;BYDAY=MO,TU,WE,TH,FR;BYSETPOS={-1 if 'end' in edge else 1}{step}"
    # In a shorter month, the 30th falls on the last day.
    last = 31 if "end" in edge else first.day
    return f"FREQ=MONTHLY;BYMONTHDAY={','.join(map(str, range(min(last, 28), last + 1)))};BYSETPOS=-1{step}"
