"""Follows and names the rule by which a job repeats."""

import re
from datetime import datetime
from typing import Literal, NamedTuple

from dateutil.rrule import rrulestr

from journeyman.language.messages import say

Repeats = Literal["daily", "weekdays", "weekly", "monthly"]


class Schedule(NamedTuple):
    due: datetime
    """The first time, in the zone that it was asked in."""
    rule: str | None = None
    """How it repeats, as an iCalendar RRULE."""


def next_time(rule: str, start: datetime, after: datetime) -> datetime:
    """Find the rule's first time after `after`. It goes by the wall clock, so it keeps its hour in summer time."""
    found = rrulestr(rule, dtstart=start).after(after)
    if found is None:
        raise ValueError(f"{rule} gives no further time.")
    return found


def without_days(rule: str) -> str:
    """Let a rule follow its first time, whichever day that is. One for every weekday stays."""
    return rule if name_of(rule) == "weekdays" else re.sub(r";BY\w+=[^;]+", "", rule)


def name_of(rule: str) -> Repeats:
    if rule == "FREQ=WEEKLY;BYDAY=MO,TU,WE,TH,FR":
        return "weekdays"
    return "daily" if "DAILY" in rule else "weekly" if "WEEKLY" in rule else "monthly"


def in_words(rule: str) -> str:
    interval = re.search(r"INTERVAL=(\d+)", rule)
    return say(f"repeats_{name_of(rule)}_apart", count=interval[1]) if interval else say(f"repeats_{name_of(rule)}")
