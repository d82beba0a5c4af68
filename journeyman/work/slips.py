"""Slips of the keyboard, in the few words that a request turns on."""

import calendar
import re

from journeyman.memory.text.slips import is_slip

_KEY_WORDS = (
    *("remind", "reminder", "remember", "summarise", "summarize", "summary", "attachment", "cancel", "status"),
    *("digest", "changed", "about", "knows", "please", "tomorrow", "what", "when", "where", "which", "should"),
    *(name.lower() for name in calendar.day_name),
)
_SHORTENED = {"wich": "which", "wht": "what", "shoud": "should", "hwo": "how"}


def mended(text: str) -> str:
    return re.sub(r"\b[A-Za-z]{3,12}\b", lambda word: _meant(word[0].lower()) or word[0], text)


def _meant(typed: str) -> str | None:
    return _SHORTENED.get(typed) or next((each for each in _KEY_WORDS if is_slip(typed, each)), None)
