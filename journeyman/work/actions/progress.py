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

LIKELY, SURE = 0.35, 0.5
HINT = 0.1
"""What a colleague's name adds to the score for handing on."""
LONGEST_DELAY = 730
ANY_ACTION = "task"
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

    @property
    def reopens(self) -> bool:
        """Such news reads much like a complaint about an answer."""
        return self.change.get("state") == "open"

    @property
    def is_whole(self) -> bool:
        """It names a change, with all that the change needs."""
        return bool(self.change) and self.change.keys().isdisjoint({"lacks", "only_asks"})


async def news_in(reading: Reading, said: Sequence[str]) -> list[News]:
    """Read each sentence. One may tell of two actions, as "The quote is out, but the van is put off" does."""
    names, _, titles = await reading.surroundings()
    cuts = {each: [(each[: cut.start()], each[cut.end() :]) for cut in _JOINT.finditer(each)][:3] for each in said}
    texts = list(dict.fromkeys(text for each in said for text in (each, *(half for cut in cuts[each] for half in cut))))
    rows = await reading.classify(news_examples(), [_as_judged(each[:600], names, titles) for each in texts])
    scores, found = dict(zip(texts, rows, strict=True)), []
    for sentence in said:
        read = [[_news(reading, sentence, half, scores[half], names) for half in cut] for cut in cuts[sentence]]
        pairs = [[each for each in pair if each and each.is_whole and _titles_in(each.words, titles)] for pair in read]
        apart = (
            pair
            for pair in pairs
            if len(pair) == 2 and _titles_in(pair[0].words, titles).isdisjoint(_titles_in(pair[1].words, titles))
        )
        whole = _news(reading, sentence, sentence, scores[sentence], names)
        # In "I can't do the quote, Cy will take it", the second half says what the first leaves open.
        last = next((each for _, each in read if each and each.is_whole and each.sure), None)
        if last and not (whole and whole.is_whole):
            whole = last._replace(words=sentence, topic=_topic(sentence, names, reading.brief.language))
        # In "Ordered, it comes on Monday", the day is no new date.
        first = next((each for each, _ in read if each and each.sure and " " not in each.words), None)
        if first and first.change == {"state": "done"} and not re.search(rf"\b{any_of('but')}", sentence):
            whole = first._replace(words=sentence, topic=_topic(sentence, names, reading.brief.language))
        found += next(apart, [whole] if whole else [])
    # "Not yet. I'll have it by Friday." is one piece of news.
    return [each for each in found if each.is_whole] or sorted(found, key=lambda each: not each.change)[:1]


def _titles_in(words: str, titles: list[str]) -> set[str]:
    return {title for title in titles if set(terms(words)) & set(terms(title)) - _usual_terms()}


def _as_judged(words: str, names: list[str], titles: list[str]) -> str:
    """Put a stand-in for each name and for the words of an action, which would otherwise be read for their meaning."""
    for row in reversed([each for each in rows_in(words, names) if each.others]):
        words = f"{words[: row.start]}Tom{words[row.end :]}"
    matters = [title.partition(" ")[2] or title for title in titles]  # the first word says what is done to it
    masked = re.sub(r"[^\W_]+", lambda word: ANY_ACTION if _titles_in(word[0], matters) else word[0], words)
    return re.sub(rf"{ANY_ACTION}(?:[ -]{ANY_ACTION})+", ANY_ACTION, masked)


def _news(reading: Reading, sentence: str, words: str, scores: dict[str, float], names: list[str]) -> News | None:
    brief, scores = reading.brief, dict(scores)
    deadline = deadline_in(words, brief.written.date(), brief.language)
    delay = None if deadline else delay_in(words, brief.language)
    if deadline and scores["moved"] > LIKELY / 2:  # work that goes on until a day is moved to that day
        scores["moved"] += max(scores.pop("going"), 0)
    scores["handed"] += HINT * bool(others_in(words, names, brief.asker_name))
    label = max(scores, key=scores.__getitem__)
    is_no_news = label != "asked" and (
        re.match(rf"¿?{any_of('question')}.*\?", words) or (is_question(words) and label == "going")
    )
    if label == "other" or scores[label] < (SURE if label == "asked" else LIKELY) or is_no_news:
        return None
    change: dict[str, Any] = {"state": _STATES[label]} if label in _STATES else {}
    if label in ("moved", "handed", "reopened") and deadline and deadline.day:
        change["due"] = deadline.day
        if deadline.is_a_weekday:
            change["week"] = "same" if re.search(any_of("same_week"), words) else "guessed"
    elif label == "moved":
        change = {"more_days": min(delay, LONGEST_DELAY)} if delay else {"lacks": "day"}
    if label == "handed":
        others = others_in(words, names, brief.asker_name)
        change |= {"owner": others[-1]} if others else {"lacks": "name"}
        scores[label] = scores[label] if len(others) < 2 else LIKELY
    change |= {"owner": ME} if label == "taken" else {"only_asks": True} if label == "asked" else {}
    return News(sentence, words, change, scores[label], _topic(words, names, brief.language))


def others_in(words: str, names: list[str], writer: str) -> list[str]:
    named = (name for row in rows_in(words, names) for name in row.others if folded(name) not in spellings(writer))
    bare = re.sub(r"['’]s\b", "", words)  # "Cy's taking it" and "it is Cy's job" name Cy too
    return list(dict.fromkeys(named)) or (others_in(bare, names, writer) if bare != words else [])


def _topic(words: str, names: list[str], language: str) -> str:
    for row in reversed(rows_in(words, names)):
        words = words[: row.start] + words[row.end :]
    known = {term for name in names for term in terms(name)} | _usual_terms()
    timely = ("weekday", "month", "days_ahead", "unit", "number", "part", "next", "end", "suffix", "deadline")
    telling = (words[each.start : each.end] for each in words_of(words, language) if not each.is_a(*timely))
    return " ".join(each for each in telling if not (known.issuperset(terms(each)) or is_small_word(each, language)))


@cache
def _usual_terms() -> frozenset[str]:
    """List the words of the examples, without those that stand between « and » for what an action is about."""
    said = (each for label, some in _marked().items() if label not in ("other", "asked") for each in some)
    return frozenset(term for each in said for term in terms(re.sub("«.*?»", "", each)))


@cache
def _marked() -> dict[str, list[str]]:
    return read_examples([Path(__file__).parent / "examples/news"])


@cache
def news_examples() -> Examples:
    """Give each example as it is, and with the stand-in for its action."""

    def forms(example: str) -> list[str]:
        masked = re.sub(r"«(\w{2,3} |[lL]')?.*?»", rf"\1{ANY_ACTION}", example)
        return list(dict.fromkeys([re.sub("[«»]", "", example), masked]))

    return Examples({label: [form for each in some for form in forms(each)] for label, some in _marked().items()})
