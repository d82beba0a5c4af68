"""Cuts a text into words, and labels each with the parts that it can play in a time."""

import re
from collections import defaultdict
from collections.abc import Iterator
from functools import cache
from typing import Any, NamedTuple
from zoneinfo import available_timezones

from journeyman.language import locale_files
from journeyman.language.locale_files import folded
from journeyman.language.terms import terms
from journeyman.language.typos import is_typo

_WORD = re.compile(
    r"(?P<date>\d{4}-\d\d?-\d\d?|\d\d?/\d\d?(?:/\d{2,4})?\b|\d\d?\.\d\d?\.(?:\d{4}|\d\d\b|(?= [^A-Z])))"
    r"|(?P<clock>\d\d?[:.][0-5]\d)(?!\d)|(?P<number>\d+)|(?P<offset>(?:UTC|GMT) ?[+-]\d\d?(?::\d\d)?)"
    r"|[^\W\d_]+|[,;:.!?@&()]|(?<![^\W\d])[-–—]|[-–—](?![^\W\d])",
)
_ABBREVIATED_HALF = re.compile(r"(?<=[\d ][ap])\.(?=m\b)", re.IGNORECASE)
_LONGEST_ENTRY = 5
Kinds = dict[str, Any]


class Word(NamedTuple):
    text: str
    start: int
    end: int
    kinds: Kinds
    """Each kind that it may be, with its value as that kind."""

    def is_a(self, *kinds: str) -> bool:
        return any(kind in self.kinds for kind in kinds)


def words_of(text: str, language: str) -> list[Word]:
    text = _ABBREVIATED_HALF.sub(" ", text)
    plain = [_plain(text, found) for found in _WORD.finditer(text)]
    words = _labelled([part for word in plain for part in _known_parts(word, language)], language)
    joined: list[Word] = []
    for word in words:
        tens, units = (each.kinds.get("number", 0) for each in (joined[-1], word)) if joined else (0, 0)
        if tens in (20, 30, 40, 50) and 0 < units < 10 and (joined[-1].text + word.text).isalpha():
            word = Word(word.text, joined.pop().start, word.end, {"number": tens + units})
        joined.append(word)
    return joined


def _plain(text: str, found: re.Match[str]) -> Word:
    """Label what means the same in every language."""
    word, kinds = folded(found[0]), dict[str, Any]()
    before = text[max(found.start() - 1, 0) : found.start()]
    if found.lastgroup == "number":
        kinds = {"number": int(word), "digits": word} if len(word) < 5 else {}
        kinds |= {"year": int(word)} if re.fullmatch(r"20\d\d", word) else {}
    elif found.lastgroup:
        kinds = {found.lastgroup: word} | ({"with_colon": word} if found.lastgroup == "clock" and ":" in word else {})
    elif before.isdigit() and word in ("a", "p"):
        kinds = {f"{word}m": True}
    elif before in ("'", "’") and word == "s":
        kinds = {"possessive": True}
    elif word in ";:.!?()":
        kinds = {"stop": True}
    elif found[0].isupper() and 1 < len(word) < 6:
        kinds = {"capitals": True}
    return Word(word, *found.span(), kinds)


def _known_parts(word: Word, language: str) -> list[Word]:
    """Mend a mistyped day or month, and split a compound such as "Freitagabend"."""
    entries, rewrites = _lexicon(language)
    if len(word.text) < 4 or (word.text,) in entries or (word.text,) in rewrites or not terms(word.text):
        return [word]
    for name in _names(language):
        if is_typo(word.text, name, shortest=5 if "every" in entries[name,] else 6):
            return [word._replace(text=name)]
        if "weekday" in entries[name,] and (rest := word.text.removeprefix(name)) != word.text:
            part = next(
                (each for each in (rest, f"{rest}s") if {"part", "named_hour"} & entries.get((each,), {}).keys()), ""
            )
            return [word._replace(text=name), word._replace(text=part)] if part else [word]
    return [word]


def _labelled(words: list[Word], language: str, *, rewrite: bool = True) -> Iterator[Word]:
    entries, rewrites = _lexicon(language)
    at = 0
    while at < len(words):
        keys = (tuple(each.text for each in words[at : at + size]) for size in range(_LONGEST_ENTRY, 0, -1))
        key = next((each for each in keys if each in entries or (rewrite and each in rewrites)), (words[at].text,))
        start, end = words[at].start, words[at + len(key) - 1].end
        if rewrite and key in rewrites:
            others = [
                _plain(rewrites[key], each)._replace(start=start, end=end) for each in _WORD.finditer(rewrites[key])
            ]
            yield from _labelled(others, language, rewrite=False)
        else:
            yield Word(" ".join(key), start, end, (words[at].kinds if len(key) == 1 else {}) | entries.get(key, {}))
        at += len(key)


@cache
def _lexicon(language: str) -> tuple[dict[tuple[str, ...], Kinds], dict[tuple[str, ...], str]]:
    def key(entry: str) -> tuple[str, ...]:
        return tuple(folded(entry).split("_"))

    table, entries = locale_files.load(language, "times"), defaultdict[tuple[str, ...], Kinds](dict)
    for zone in sorted(available_timezones()):
        if zone.startswith(("Africa/", "America/", "Asia/", "Australia/", "Europe/", "Pacific/")):
            entries[key(zone.rpartition("/")[2])]["city"] = zone
    for kind, listed in table["kinds"].items():
        for entry in listed.split():
            entries[key(entry)][kind] = True
    # Zones are abbreviated alike everywhere.
    zones = locale_files.load(locale_files.ENGLISH, "times")["values"]["zone"]
    for kind, values in (("zone", zones), *table["values"].items()):
        for value, listed in values.items():
            for entry in listed.split():
                entries[key(entry)][kind] = int(value) if value.isdigit() else value
    return dict(entries), {key(entry): other for entry, other in table["rewrites"].items()}


@cache
def _names(language: str) -> list[str]:
    """List the words that are worth mending, longest first."""
    wanted = {"weekday", "month", "days_ahead", "part", "asking", "number", "unit", "every"}
    names = (key[0] for key, kinds in _lexicon(language)[0].items() if len(key) == 1 and wanted & kinds.keys())
    return sorted((each for each in names if len(each) > 3), key=len, reverse=True)
