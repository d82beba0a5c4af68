"""Days and times of day as people write them, in the writer's own zone."""

import re
from datetime import UTC, datetime, time, timedelta

from journeyman.language import typos
from journeyman.language.dates import NUMBERS, due_in
from journeyman.outcomes import Refused

MORNING, END_OF_DAY = time(9), time(17)
FURTHEST = timedelta(days=2 * 366)

_SOON = re.compile(
    rf"\bin (?P<count>\d{{1,4}}|half an|an?|{'|'.join(NUMBERS)}) ?(?P<unit>min(?:ute)?s?|h(?:ou)?rs?|h)\b",
    re.IGNORECASE,
)
_CLOCK = re.compile(
    r"(?<![\w:./-])(?P<at>at )?(?P<hour>\d\d?)(?:(?P<mark>[:.])(?P<minute>[0-5]\d))? "
    r"?(?P<half>[ap]\.?m\b\.?)?(?![\w/-]|\.\d)",
    re.IGNORECASE,
)
_PARTS = {"noon": 12, "midday": 12, "lunchtime": 12, "morning": 9, "afternoon": 14, "evening": 18, "tonight": 18}


def moment_in(text: str, now: datetime, usual: time = MORNING) -> datetime | None:
    """None where the text names no time to come. The reply states what was taken, so a misreading shows."""
    text = typos.mended(text)
    if soon := _SOON.search(text):
        word = soon["count"].lower()
        count = (
            int(word) if word.isdigit() else NUMBERS.index(word) + 1 if word in NUMBERS else 1 - 0.5 * ("half" in word)
        )
        span = timedelta(minutes=count) if soon["unit"].lower().startswith("m") else timedelta(hours=count)
        return (now.astimezone(UTC) + span).astimezone(now.tzinfo)
    named, hour = due_in(text, now), time_in(text)
    if named is None and (hour is None or re.search(r"\d[/-]\d|yesterday|\blast\b", text, re.IGNORECASE)):
        return None
    moment = datetime.combine(named or now.date(), hour or usual, now.tzinfo)
    if moment <= now and (named is None or hour is None):
        moment = moment + timedelta(days=1) if named is None else now + timedelta(hours=1)
    if moment - now > FURTHEST:
        raise Refused("too-far-ahead", "That is more than two years away.", "Name an earlier day.")
    return moment if moment > now else None


def time_in(text: str) -> time | None:
    for found in _CLOCK.finditer(text):
        hour, half = int(found["hour"]), (found["half"] or " ")[0].lower()
        if hour < 24 and (found["at"] or found["half"] or found["mark"] == ":"):
            # "At 3" is in the afternoon, and "at 03:00" is not.
            late = half == "p" or (half == " " and hour < 7 and not found["hour"].startswith("0"))
            return time(hour % 12 + 12 if late else hour % 12 if half == "a" else hour, int(found["minute"] or 0))
    return next((time(hour) for part, hour in _PARTS.items() if re.search(rf"\b{part}\b", text, re.IGNORECASE)), None)
