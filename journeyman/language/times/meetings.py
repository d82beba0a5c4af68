"""Reads when a meeting begins, and how long it lasts."""

import re
from datetime import datetime
from typing import NamedTuple

from journeyman.language.messages import say
from journeyman.language.times.choosing import DAY_FIELDS
from journeyman.language.times.grammar import phrases_in
from journeyman.language.times.schedule import schedule_in
from journeyman.language.times.words import words_of
from journeyman.outcomes import Refused

_HOUR = r"(\d\d?)(?:[:.h](\d\d))? ?(am|pm|h|Uhr)?"
_RANGE = re.compile(rf"(?<![\d/.:-])(?:(?:from|von|de) )?{_HOUR} ?(?:[-–]|to|until|bis|a|à) ?{_HOUR}(?![\w/-])", re.I)
_MINUTES_IN = {"minutes": 1, "hours": 60}


class MeetingTime(NamedTuple):
    start: datetime
    minutes: int | None
    text: str
    spans: list[tuple[int, int]]
    """Where the text gives its time and its length."""


def meeting_in(text: str, written: datetime, language: str) -> MeetingTime | None:
    """Return None if the text gives no day and hour, and refuse a time that is unclear or that repeats."""
    spans, minutes, hour = [], None, ""
    found = _RANGE.search(text)
    if found and any(found.group(2, 3, 5, 6)):
        half, spans = found[3] or found[6] or "", [found.span()]
        begins, ends = (int(found[at]) * 60 + int(found[at + 1] or 0) for at in (1, 4))
        minutes = ends - begins if ends > begins else (ends - begins) % (12 * 60)
        half = "am" if half.lower() == "pm" and not found[3] and begins % 720 > ends % 720 else half
        hour = f"{found[1]}:{found[2] or '00'} {half if half.lower() in ('am', 'pm') else ''}"
    elif length := _length(text, language):
        minutes, spans = length[0], [length[1]]
    rest = "".join(" " if any(start <= at < end for start, end in spans) else each for at, each in enumerate(text))
    words = words_of(rest, language)
    phrases = [each for each in phrases_in(words) if not each.fields.get("weak") or "clock" in each.fields]
    spans += [(words[each.first].start, words[each.after - 1].end) for each in phrases]
    fields = {name for each in phrases for name in each.fields}
    if fields & {"every", "on_days"}:
        raise Refused("unclear-time", say("invite_once"), say("time_again"))
    if not (hour or "clock" in fields) or not fields & DAY_FIELDS:
        return None
    said = " ".join(text[start:end] for start, end in spans[len(spans) - len(phrases) :])
    schedule = schedule_in(f"{said} {hour}".strip(), written, language)
    return MeetingTime(schedule.due, minutes and min(max(minutes, 5), 24 * 60), text, spans) if schedule else None


def _length(text: str, language: str) -> tuple[int, tuple[int, int]] | None:
    """Find a length such as "45 minutes", "an hour and a half" or "half an hour"."""
    words = words_of(text, language)
    for at, word in enumerate(words):
        # "14 h" is a time of day in French.
        if (unit := _MINUTES_IN.get(word.kinds.get("unit", ""))) is None or word.is_a("oclock") or not at:
            continue
        first = at
        while first and at - first < 2 and words[first - 1].is_a("number", "one", "half"):
            first -= 1
            if words[first].is_a("number"):
                break
        half = next((end for end in (at + 2, at + 3) if words[end : end + 1] and words[end].is_a("half")), None)
        before = words[first:at]
        if before and not (first and words[first - 1].is_a("in")):
            count = 0.5 if any(each.is_a("half") for each in before) else before[0].kinds.get("number", 1)
            return int(unit * (count + 0.5 * bool(half))), (words[first].start, words[half or at].end)
    return None
