"""Reads a new time for something that has one. What the words leave out stays as it was."""

from datetime import datetime

from journeyman.language.messages import day
from journeyman.language.times.choosing import DAY_FIELDS
from journeyman.language.times.grammar import phrases_in
from journeyman.language.times.words import words_of


def new_time_in(text: str, old: datetime, language: str) -> str | None:
    """Give the whole new time in words, or None if the text names none. "Rather than Monday" names the old one."""
    words, said, fields = words_of(text, language), [], set[str]()
    phrases = [
        each
        for each in phrases_in(words)
        if not any(word.is_a("bygone") for word in words[each.first - 1 : each.first])
    ]
    for phrase in phrases:
        said.append(text[words[phrase.first].start : words[phrase.after - 1].end])
        fields |= phrase.fields.keys()
    if "clock" not in fields and (hour := next((each.text for each in words if each.is_a("clock")), None)):
        said, fields = [*said, hour.replace(".", ":")], {*fields, "clock"}
    has_day, has_hour = bool(fields & {*DAY_FIELDS, "every", "on_days"}), bool(fields & {"clock", "part"})
    if not (has_day or has_hour):
        return None
    return " ".join(
        [*[day(old)] * (not has_day), *dict.fromkeys(said), *[f"{old:%H:%M}"] * (not has_hour and "span" not in fields)]
    )
