"""Joins labelled words into phrases, each of which gives some fields of a time.

A rule lists kinds of word. `a|b` is either, `?` makes one optional, and `:name` passes its value to the function.
"""

import re
from collections.abc import Callable, Iterator, Sequence
from typing import Any, NamedTuple

from journeyman.language.times.words import Word

Fields = dict[str, Any]
WORKDAYS = (0, 1, 2, 3, 4)


class Phrase(NamedTuple):
    first: int
    after: int
    """The numbers of its first word, and of the word after it."""
    fields: Fields


def phrases_in(words: Sequence[Word]) -> list[Phrase]:
    """Take the longest phrase at each word, from left to right."""
    phrases, at = [], 0
    while at < len(words):
        found = [
            Phrase(at, after, fields)
            for openers, steps, make in _RULES
            if not openers.isdisjoint(words[at].kinds)
            for after, values in _matches(steps, words, at)
            if (fields := make(**values)) is not None
        ]
        phrases += [max(found, key=lambda each: each.after)] if found else []
        at = phrases[-1].after if found else at + 1
    return phrases


def _matches(steps: Sequence[str], words: Sequence[Word], at: int) -> Iterator[tuple[int, Fields]]:
    if not steps:
        yield at, {}
        return
    kinds, _, name = steps[0].removesuffix("?").partition(":")
    for kind in kinds.split("|") if at < len(words) else ():
        if kind in words[at].kinds:
            own = {name: words[at].kinds[kind]} if name else {}
            yield from ((after, own | values) for after, values in _matches(steps[1:], words, at + 1))
    if steps[0].endswith("?"):
        yield from _matches(steps[1:], words, at)


def _openers(steps: Sequence[str]) -> frozenset[str]:
    """Return the kinds of word that a rule can begin with. Most words begin none."""
    kinds = frozenset(steps[0].removesuffix("?").partition(":")[0].split("|"))
    return kinds | _openers(steps[1:]) if steps[0].endswith("?") else kinds


def _clock(h: int | str, m: int = 0, shift: int = 0, **more: Any) -> Fields | None:
    """Give an hour as it was said. `shift` is the minutes past it or, when negative, to it."""
    if int(h) > 24 or m > 59 or abs(shift) > 35:
        return None
    return {"clock": (int(h), m + shift), "as_written": str(h).startswith("0")} | more


def _written(c: str, **more: Any) -> Fields | None:
    hour, minute = re.split("[:.]", c)
    return _clock(hour, int(minute), **more)


def _named(h: int, shift: int = 0) -> Fields:
    return {"clock": (h, shift), "as_written": True}


def _span(u: str, n: float = 1, u2: str = "minutes", n2: float = 0, half: bool = False) -> Fields:
    return {"span": ((u, n + 0.5 * half), (u2, n2))}


def _minutes(rule: Callable[..., Fields | None]) -> Callable[..., Fields | None]:
    """Let a rule take the word for "minutes" after its number, and no other unit."""
    return lambda u="minutes", **values: rule(**values) if u == "minutes" else None


def _date(d: int, m: int | None = None, y: int | None = None) -> Fields | None:
    return {"date": (y, m, d)} if 0 < d < 32 else None


def _period(u: str, ahead: int) -> Fields | None:
    return {"period": (u, ahead)} if u in ("weeks", "months") else None


def _edge(edge: str) -> Callable[..., Fields | None]:
    def fields(u: str = "", m: int | None = None, ahead: bool = False) -> Fields | None:
        period = {"month": m} if m else _period(u, int(ahead))
        return period and period | {"edge": edge}

    return fields


def _every(u: str, n: int | bool = 1) -> Fields:
    interval = 2 if n is True else n
    if u == "workdays":
        return {"on_days": WORKDAYS}
    return {"every": ("weeks", 2 * interval) if u == "fortnights" else (u, interval)}


_DURATIONS: dict[str, Callable[..., Fields | None]] = {
    "number:n unit:u": _span,
    "one unit:u": _span,
    "number:n unit:u and? number:n2 unit:u2": _span,
    "one unit:u and? number:n2 unit:u2": _span,
    "number:n oclock number:m": lambda n, m: _span("minutes", 60 * n + m),
    "number:n unit:u and one? half:half": _span,
    "one unit:u and one? half:half": _span,
    "number:n and one? half:half unit:u": _span,
    "one? half one? unit:u": lambda u: _span(u, 0.5),
    "one? quarter of? one? unit:u": lambda u: _span(u, 0.25),
}
_TIMES_OF_DAY: dict[str, Callable[..., Fields | None]] = {
    "with_colon:c oclock?": _written,
    "at clock:c oclock?": _written,
    "clock:c oclock": _written,
    "at? clock:c am": lambda c: _written(c, half="am"),
    "at? clock:c pm": lambda c: _written(c, half="pm"),
    "at? digits|number:h number:m? oclock? am": lambda **values: _clock(**values, half="am"),
    "at? digits|number:h number:m? oclock? pm": lambda **values: _clock(**values, half="pm"),
    "at? digits|number:h oclock number:m?": _clock,
    "at digits:d oclock?": lambda d: _clock(d[:-2], int(d[-2:])) if len(d) > 2 else None,
    "at digits|number:h number:m?": lambda **values: _clock(**values, weak=True),
    "at? named_hour:h": _named,
    "at? number:n oclock? named_hour:h": lambda n, h: _named(h) if n == 12 else None,
    "at? one? quarter past number:h oclock?": lambda h: _clock(h, shift=15),
    "at? one? quarter to number:h oclock?": lambda h: _clock(h, shift=-15),
    "at? one? quarter past named_hour:h": lambda h: _named(h, 15),
    "at? one? quarter to named_hour:h": lambda h: _named(h, -15),
    "at? half past number:h oclock?": lambda h: _clock(h, shift=30),
    "at? half past named_hour:h": lambda h: _named(h, 30),
    "at? half_past number:h": lambda h: _clock(h, shift=30),
    "at? half_to number:h oclock?": lambda h: _clock(h, shift=-30),
    "at? three_quarters_to number:h": lambda h: _clock(h, shift=-15),
    "at? number:m unit:u? past number:h oclock?": _minutes(lambda m, h: _clock(h, shift=m)),
    "at? number:m unit:u? to number:h oclock?": _minutes(lambda m, h: _clock(h, shift=-m) if m % 5 == 0 else None),
    "at? number:m past half_to number:h": lambda m, h: _clock(h, shift=m - 30),
    "at? number:m to half_to number:h": lambda m, h: _clock(h, shift=-m - 30),
    "at? number:h oclock? plus half": lambda h: _clock(h, 30),
    "at? number:h oclock? plus quarter": lambda h: _clock(h, 15),
    "at number:h plus number:m": _clock,
    "at? number:h oclock? minus quarter": lambda h: _clock(h, shift=-15),
    "at? number:h oclock? minus number:m": lambda h, m: _clock(h, shift=-m),
    "named_hour:h plus half": lambda h: _named(h, 30),
    "named_hour:h plus quarter": lambda h: _named(h, 15),
    "named_hour:h minus quarter": lambda h: _named(h, -15),
    "at? number:h number:m? in determiner part:p": lambda p, **values: _clock(**values, part=p),
    "at? clock:c in determiner part:p": lambda c, p: _written(c, part=p),
    "part:p": lambda p: {"part": p},
    "am": lambda: {"half": "am", "attached": True},
    "pm": lambda: {"half": "pm", "attached": True},
    "zone|offset:z zone_word?": lambda z: {"zone": z, "attached": True},
    "city:z zone_word": lambda z: {"zone": z, "attached": True},
    "zone_word of? zone|city:z": lambda z: {"zone": z, "attached": True},
}
_DAYS: dict[str, Callable[..., Fields | None]] = {
    "days_ahead:n": lambda n: {"days_ahead": n},
    "weekday:w": lambda w: {"weekday": w},
    "coming weekday:w": lambda w: {"weekday": w, "which": "coming"},
    "weekday:w coming": lambda w: {"weekday": w, "which": "coming"},
    "next weekday:w": lambda w: {"weekday": w, "which": "next"},
    "weekday:w next unit:u": lambda w, u: {"weekday": w, "period": (u, 1)} if u == "weeks" else None,
    "weekday:w unit:u": lambda w, u: {"weekday": w, "sign": 1} | _span(u) if u == "weeks" else None,
    "next unit:u": lambda u: _period(u, 1),
    "unit:u next": lambda u: _period(u, 1),
    "this unit:u": lambda u: _period(u, 0),
    "date:d": lambda d: {"figures": d},
    "number|ordinal:d suffix? of? month:m year:y?": _date,
    "month:m on_the? number|ordinal:d suffix? year:y?": _date,
    "month:m number:d suffix? joint year:y": _date,
    "on_the number:d suffix": _date,
    "on_the number|ordinal:d suffix? of? month:m of? year:y?": _date,
    "on_the ordinal:d": lambda d: {"date": (None, None, d), "weak": True},
    "on_the digits:d": lambda d: (found := _date(int(d))) and found | {"weak": True},
    "on_the? ordinal:n weekday:w": lambda n, w: {"nth": (w, n)},
    "number:n suffix weekday:w": lambda n, w: {"nth": (w, n)} if 0 < n < 6 else None,
    "on_the? last weekday:w of": lambda w: {"nth": (w, -1)},
    "on_the? last unit:u of": lambda u: {"edge": "end" if u == "days" else f"end of {u}"},
    "on_the? ordinal:n unit:u of": lambda n, u: (
        {"edge": "start" if u == "days" else f"start of {u}"} if n == 1 else None
    ),
    "month:m year:y?": lambda m, y=None: {"month": m, "attached": True} | ({"year": y} if y else {}),
    "end of? determiner|this? next:ahead? unit:u": _edge("end"),
    "end of? month:m": _edge("end"),
    "start of? determiner|this? next:ahead? unit:u": _edge("start"),
    "start of? month:m": _edge("start"),
    "unit:u": lambda u: {"period": (u, 0), "attached": True} if u == "months" else None,
}
_REPEATS: dict[str, Callable[..., Fields | None]] = {
    "every number|other:n? unit:u": _every,
    "every part:p": lambda p: {"every": ("days", 1), "part": p},
    "every other weekday:w": lambda w: {"on_days": (w,), "every": ("weeks", 2)},
    "one weekday:w out_of number:n": lambda w, n: {"on_days": (w,), "every": ("weeks", n)},
    "one unit:u out_of number:n": _every,
    "every weekday:w": lambda w: {"on_days": (w,)},
    "every weekday:w joint every? weekday:x": lambda w, x: {"on_days": (w, x)},
    "every weekday:w joint weekday:x joint weekday:y": lambda w, x, y: {"on_days": (w, x, y)},
    "every ordinal:n weekday:w of": lambda n, w: {"nth": (w, n), "every": ("months", 1)},
    "every last weekday:w": lambda w: {"nth": (w, -1), "every": ("months", 1)},
    "every? weekday:w range weekday:x": lambda w, x: {"on_days": tuple(range(w, x + 1))} if x > w + 1 else None,
}


def _with(make: Callable[..., Fields | None], **more: Any) -> Callable[..., Fields | None]:
    return lambda **values: (fields := make(**values)) and fields | more


# Of two phrases of the same length, the earlier rule wins.
_RULES = [
    (_openers(rule.split()), rule.split(), make)
    for rule, make in {
        **{f"in {rule} later?": make for rule, make in _DURATIONS.items()},
        **{f"{rule} later": make for rule, make in _DURATIONS.items()},
        **_REPEATS,
        **_TIMES_OF_DAY,
        **{f"{rule} before": _with(make, sign=-1) for rule, make in _DURATIONS.items()},
        **{f"{rule} after": _with(make, sign=1) for rule, make in _DURATIONS.items()},
        **_DAYS,
    }.items()
]
