"""Words a worker's own sentences and dates in the language of a reply, from each locale's `messages.toml`."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from datetime import date, datetime
from functools import cache

from journeyman.language.locale_files import ENGLISH, languages, load

reply_language = ContextVar("reply_language", default=ENGLISH)


@contextmanager
def speaking(language: str) -> Iterator[None]:
    """Set the language for a block or, as a decorator, for a function. One without a catalogue gives English."""
    token = reply_language.set(language if language in languages() else ENGLISH)
    try:
        yield
    finally:
        reply_language.reset(token)


def say(key: str, /, **values: object) -> str:
    return str(load(reply_language.get(), "messages")[key]).format(**values)


def english(key: str) -> str:
    return str(load(ENGLISH, "messages")[key])


def translated(text: str) -> str:
    """Translate a fixed English sentence that was made outside any reply. One that no catalogue has stays as it is."""
    return say(key) if (key := _keys().get(text)) else text


def weekday(moment: date) -> str:
    return say("weekdays").split()[moment.weekday()]


def month(moment: date) -> str:
    return say("month_of_year", month=say("months").split()[moment.month - 1], year=moment.year)


def day(moment: date) -> str:
    return say("day", day=say("first_day") if moment.day == 1 else moment.day, month=month(moment))


def day_and_time(moment: datetime) -> str:
    return say("day_and_time", weekday=weekday(moment), day=day(moment), time=f"{moment:%H:%M}", zone=moment.tzinfo)


@cache
def _keys() -> dict[str, str]:
    return {text: key for key, text in load(ENGLISH, "messages").items() if "{" not in text}
