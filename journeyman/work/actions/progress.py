"""Reads what someone says has become of an action: it is done, moved, handed on, dropped or open again."""

import re
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

from journeyman.inference.examples import Examples, read_examples
from journeyman.language.detection import is_small_word
from journeyman.language.locale_files import any_of, folded
from journeyman.language.names import ME, rows_in, spellings
from journeyman.language.passages import is_question
from journeyman.language.terms import terms
from journeyman.language.times.deadlines import deadline_in, delay_in
from journeyman.language.times.words import words_of
from journeyman.work.ability import Reading

LIKELY, SURE = 0.4, 0.55
_STATES = {"done": "done", "dropped": "dropped", "reopened": "open"}
_JOINT = re.compile(rf"(?:,? {any_of('but')},?|;|, {any_of('and')}|,| {any_of('and')}) ")


class News(NamedTuple):
    sentence: str
    words: str
    """The part of the sentence that says it."""
    change: dict[str, Any]
    """The arguments of `UpdateAction`. None are there for work that is only going on."""
    score: float
    topic: str = ""
    """Its words that aren't usual in such news, and so may say what it is about."""

    @property
    def sure(self) -> bool:
        return self.score >= SURE


async def news_in(reading: Reading, said: Sequence[str]) -> list[News]:
    """Read each sentence. One may tell of two actions, as "The quote is out, but the van is put off" does."""
    names = (await reading.surroundings()).names
    cuts = {each: [(each[: cut.start()], each[cut.end() :]) for cut in _JOINT.finditer(each)][:3] for each in said}
    texts = list(dict.fromkeys(text for each in said for text in (each, *(half for cut in cuts[each] for half in cut))))
    scores = dict(zip(texts, await reading.classify(news_examples(), [each[:600] for each in texts]), strict=True))
    found = []
    for sentence in said:
        read = [[_news(reading, sentence, half, scores[half], names) for half in cut] for cut in cuts[sentence]]
        halves = [[each for each in pair if each and each.sure and each.change and " " in each.words] for pair in read]
        both = next(
            (pair for pair in halves if len(pair) == 2 and "lacks" not in {*pair[0].change, *pair[1].change}), None
        )
        whole = _news(reading, sentence, sentence, scores[sentence], names)
        found += both or ([whole] if whole else [])
    # "Not yet. I'll have it by Friday." is one piece of news.
    return [each for each in found if each.change and "lacks" not in each.change] or sorted(
        found, key=lambda each: not each.change
    )[:1]


def _news(reading: Reading, sentence: str, words: str, scores: dict[str, float], names: list[str]) -> News | None:
    brief, scores = reading.brief, dict(scores)
    deadline = deadline_in(words, brief.written.date(), brief.language)
    delay = None if deadline else delay_in(words, brief.language)
    if deadline and scores["moved"] > LIKELY / 2:  # work that goes on until a day is moved to that day
        scores["moved"] += max(scores.pop("going"), 0)
    label = max(scores, key=scores.__getitem__)
    if label == "other" or scores[label] < LIKELY or (is_question(words) and label in ("going", "reopened")):
        return None
    change: dict[str, Any] = {"state": _STATES[label]} if label in _STATES else {}
    if label in ("moved", "handed", "reopened") and deadline and deadline.day:
        change["due"] = deadline.day
    elif label == "moved":
        change = {"more_days": delay} if delay else {"lacks": "day"}
    if label == "handed":
        named = [
            name
            for row in rows_in(words, names)
            for name in row.names
            if folded(name) not in spellings(brief.asker_name)
        ]
        others = list(dict.fromkeys(name for name in named if name != ME))
        change |= {"owner": others[-1]} if others else {"lacks": "name"}
        scores[label] = scores[label] if len(others) < 2 else LIKELY
    change |= {"owner": ME} if label == "taken" else {}
    return News(sentence, words, change, scores[label], _topic(words, names, brief.language))


def _topic(words: str, names: list[str], language: str) -> str:
    known = {term for name in names for term in terms(name)} | _usual_terms()
    timely = ("weekday", "month", "days_ahead", "unit", "number", "part", "next", "end", "suffix", "deadline")
    telling = (words[each.start : each.end] for each in words_of(words, language) if not each.is_a(*timely))
    return " ".join(each for each in telling if not (known.issuperset(terms(each)) or is_small_word(each, language)))


@cache
def _usual_terms() -> frozenset[str]:
    """List the words of the examples, without those that stand between « and » for what an action is about."""
    said = (each for label, some in _marked().items() if label != "other" for each in some)
    return frozenset(term for each in said for term in terms(re.sub("«.*?»", "", each)))


@cache
def _marked() -> dict[str, list[str]]:
    return read_examples([Path(__file__).parent / "examples/news"])


@cache
def news_examples() -> Examples:
    return Examples({label: [re.sub("[«»]", "", each) for each in some] for label, some in _marked().items()})
