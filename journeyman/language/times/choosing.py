"""Picks the phrases of a request that say when it is for, and leaves those that belong to its matter."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from journeyman.language.times.grammar import Fields, Phrase, phrases_in
from journeyman.language.times.words import Word, words_of

DAY_FIELDS = {"days_ahead", "weekday", "date", "figures", "period", "span", "nth", "edge"}
_NO_MATTER = ("frame", "asking", "stop", "joint", "matter", "pronoun", "determiner", "same_day")
MOST_JOINTS = 4


class Unclear(Exception):
    """The words speak of a time, and can't be accounted for in full. It holds those words."""


class Chosen(NamedTuple):
    fields: Fields
    matter: str
    """What the request is about, without its time. This is empty if the sentence alone doesn't say."""
    points_back: bool
    """It has a word such as "it", whose meaning another sentence may hold."""
    refers_to_a_day: bool
    """It says "then" or "that day", so another sentence names the day."""
    is_for_others: bool
    """Someone else follows the verb, as in "remind Bo" or "remind me and the team"."""
    is_negated: bool
    """It asks for no reminder, as in "don't remind me"."""


def choose(text: str, language: str) -> Chosen:
    """Read one sentence. Raise `Unclear` where two times compete, or one has words around it that aren't understood."""
    words = words_of(text, language)
    runs = list(runs_in(text, words, phrases_in(words)))
    inside = {at for run in runs for at in range(run.first, run.after)}
    asking = next((at for at, word in enumerate(words) if word.is_a("asking")), -1)
    markers = [at for at, word in enumerate(words) if word.is_a("matter") and at not in inside]
    # German puts the verb last, and then the matter comes before it.
    is_last = all(word.is_a("stop", "frame") for word in words[asking + 1 :])
    marker = next((at for at in markers if at > asking or is_last), len(words))
    fields, used = dict[str, object](), list[Phrase]()
    for run in sorted((each for each in runs if _says_when(words, each, marker)), key=lambda each: each.first > marker):
        if not _compete(fields, run.fields):
            _check_surroundings(text, words, run, marker)
            fields, used = _merged(fields, run.fields, _written(text, words, run)), [*used, run]
        elif run.first < marker or used[0].first > marker or _begins_another(words, run):
            raise Unclear(f"{_written(text, words, used[0])} … {_written(text, words, run)}")
    _check_repetition(text, words, fields, used)
    cities = [city for run in used if (city := _city_after(words, run))]
    if cities and "clock" in fields and "zone" not in fields:
        fields["place"] = cities[0]
    if "sign" in fields and not (DAY_FIELDS - {"span"} | {"clock"}) & fields.keys():
        fields = next((each.fields for each in runs if each not in used), {}) | fields  # "two days before" what
    points_back = any(each.is_a("pronoun") and not each.is_a("joint", "matter") for each in words)
    is_for_others = asking >= 0 and _is_for_others(text, words, asking, inside, language)
    refers = any(each.is_a("same_day") for each in words) and not DAY_FIELDS & fields.keys()
    matter = _matter(text, words, used, marker)
    return Chosen(fields, matter, points_back, refers, is_for_others, _is_negated(words, asking, marker, inside))


def _is_for_others(text: str, words: Sequence[Word], verb: int, timed: set[int], language: str) -> bool:
    is_joined = _at(words, verb + 2).is_a("and")
    at = verb + 3 if is_joined else verb + 1
    at += words[verb].is_a("reminding") and _at(words, at).is_a("to_whom")  # "rappelle à Bo"
    named = _at(words, at)
    is_unknown = not named.kinds.keys() - {"city"}
    if words[verb].is_a("reminding") and (is_joined or not any(each.is_a("myself") for each in words[: verb + 2])):
        return at not in timed and (is_unknown or named.is_a("determiner"))
    return is_unknown and text[named.start : named.end].istitle() and language != "de"  # its nouns have capitals


def _is_negated(words: Sequence[Word], verb: int, marker: int, timed: set[int]) -> bool:
    """Tell whether the verb itself is negated. In "don't forget" and "why don't you remind me", it isn't."""
    if not _at(words, verb).is_a("reminding"):
        return False
    before = verb - 1
    while (word := _at(words, before)).is_a("frame", "to") and not word.is_a("negation", "you"):
        before -= 1
    return _at(words, before).is_a("negation") or any(
        words[at].is_a("follows_the_verb") and (at + 1 in timed or _at(words, at + 1).is_a("matter", "stop"))
        for at in range(verb + 1, marker)
    )


def runs_in(text: str, words: Sequence[Word], phrases: list[Phrase]) -> Iterator[Phrase]:
    """Join phrases that have only small words between them."""
    run: Phrase | None = None
    for phrase in phrases:
        between = words[run.after : phrase.first] if run else []
        joined = run and len(between) <= MOST_JOINTS and all(each.is_a("joint") for each in between)
        own = dict(phrase.fields)
        if run and joined:
            whole = run._replace(after=phrase.after)
            own.pop("attached", None)
            run = whole._replace(fields=_merged(run.fields, own, _written(text, words, whole)))
        elif not own.pop("attached", False):
            yield from [run] if run else []
            first = phrase.first
            while first > (run.after if run else 0) and words[first - 1].is_a("joint") and not _links(words[first - 1]):
                first -= 1
            run = Phrase(first, phrase.after, own)
    yield from [run] if run else []


def _links(word: Word) -> bool:
    return word.is_a("and", "object", "matter") or not word.text.isalpha()


def _merged(fields: Fields, more: Fields, written: str) -> Fields:
    weak = fields.get("weak") and more.get("weak") if fields else more.get("weak")
    if "half" in more and "clock" not in more | fields:
        return fields
    if any(fields[name] != more[name] for name in fields.keys() & more.keys() - {"weak", "which"}):
        raise Unclear(written)
    return fields | more | {"weak": weak}


def _says_when(words: Sequence[Word], run: Phrase, marker: int) -> bool:
    """Tell a time that is for the request from one that describes a thing, as in "the 3pm call"."""
    before, after = _at(words, run.first - 1), _at(words, run.after)
    names_a_thing = not after.kinds.keys() - {"capitals", "city"}
    if after.is_a("possessive") or before.is_a("last"):
        return False
    if names_a_thing and before.is_a("determiner", "possessive") and not before.is_a("matter"):
        return False
    if run.first <= marker:
        return True
    is_abbreviation = len(words[run.first].text) == 3 and run.after == run.first + 1 and "weekday" in run.fields
    starts_a_name = words[run.first].is_a("determiner") or run.fields.get("weak") or is_abbreviation
    # In "about this tomorrow", the word that is the object has been taken into the run.
    is_object = before.is_a("object") and not (words[run.first].is_a("pronoun") and "weekday" not in run.fields)
    return not (is_object or (names_a_thing and starts_a_name))


def _begins_another(words: Sequence[Word], run: Phrase) -> bool:
    """Tell whether a second reminder begins here, as in "and on Friday to call Bo"."""
    return _at(words, run.first - 1).is_a("and") and _at(words, run.after).is_a("matter")


def _compete(fields: Fields, more: Fields) -> bool:
    groups = (DAY_FIELDS, {"clock"}, {"every"}, {"on_days"}, {"part"})
    differing = {name for name in more if fields.get(name) != more[name]}
    is_anchor = "sign" in fields and not (DAY_FIELDS - {"span"}) & fields.keys()
    return any(group & fields.keys() and group & differing for group in groups) and not is_anchor


def _check_surroundings(text: str, words: Sequence[Word], run: Phrase, marker: int) -> None:
    at = run.after
    while _at(words, at).is_a("joint") and not _at(words, at).is_a("matter", "determiner"):
        at += 1
    before, word, then = _at(words, run.first - 1), _at(words, at), _at(words, at + 1)
    has_hour, repeats = "clock" in run.fields, bool({"every", "on_days"} & run.fields.keys())
    is_last = then.is_a("matter", "stop", "zone_word") and at == run.after
    is_counted = _at(words, run.first - 2).is_a("one", "number")  # "a week tomorrow"
    faults = [
        word.is_a("digits", "clock", "half", "quarter", "month") and not then.is_a("determiner"),
        word.is_a("number", "unit") and not (has_hour or word.is_a("determiner")),
        word.is_a("vague") and (repeats or not has_hour or then.is_a("digits", "number", "weekday", "clock")),
        word.is_a("object") and repeats and then.is_a("number", "one", "determiner") and at < marker,
        word.is_a("object") and repeats and then.is_a("number", "one") and _at(words, at + 2).is_a("unit"),
        word.is_a("negation") and repeats and not then.is_a("to") and at < marker,  # an exception, as in "not Fridays"
        has_hour and _names_a_zone(words, at),
        is_last and has_hour and word.is_a("capitals") and len(word.kinds) == 1,
        is_last and not word.kinds and at < marker < len(words),
        (before.is_a("digits", "clock", "unit", "half", "quarter", "vague") and run.first < marker)
        or before.is_a("after_next")
        or (before.kinds.get("unit") in ("weeks", "fortnights") and "days_ahead" in run.fields and is_counted),
    ]
    if any(faults):
        raise Unclear(_written(text, words, run._replace(first=run.first - faults[-1], after=min(at + 1, len(words)))))


def _names_a_zone(words: Sequence[Word], at: int) -> bool:
    """Tell whether the words here name a zone that the grammar hasn't taken, such as "their time"."""
    if _at(words, at).is_a("zone_word"):
        return _at(words, at + 1).is_a("of")
    for end in (at + 1, at + 2, at + 3):
        if _at(words, end - 1).kinds.keys() - {"determiner", "capitals", "city", "zone"}:
            return False
        if _at(words, end).is_a("zone_word"):
            return _at(words, end + 1).is_a("stop", "matter", "joint")
    return False


def _city_after(words: Sequence[Word], run: Phrase) -> str | None:
    at = run.after + _at(words, run.after).is_a("in")
    return _at(words, at).kinds.get("city") if _at(words, at + 1).is_a("stop", "matter", "joint") else None


def _check_repetition(text: str, words: Sequence[Word], fields: Fields, used: list[Phrase]) -> None:
    """Take a period beside a repetition for its start only if it is called so. "Every day next week" has an end."""
    if not fields.keys() & {"every", "on_days"}:
        return
    said = [_at(words, at) for run in used for at in range(run.first - 1, run.after)]
    has_period = "month" in fields or ("period" in fields and any(each.is_a("this", "next") for each in said))
    has_odd_day = "weekday" in fields and fields.get("every", ("weeks",))[0] == "days"
    if (has_period or has_odd_day) and not any(each.is_a("starting") for each in said):
        raise Unclear(" … ".join(_written(text, words, run) for run in used))


def _matter(text: str, words: Sequence[Word], used: list[Phrase], marker: int) -> str:
    timed = {at for run in used for at in range(run.first, run.after)}
    timed |= {run.first - 1 for run in used if 0 < run.first < marker and words[run.first - 1].is_a("object")}
    telling = [at for at, word in enumerate(words) if at not in timed and not word.is_a(*_NO_MATTER)]
    asking = max((at for at, word in enumerate(words[:marker]) if word.is_a("asking")), default=0)
    if not telling:
        return ""
    # "The van needs its test, so remind me to book it" is no use without its beginning.
    points_back = any(word.is_a("pronoun") and not word.is_a("determiner") for word in words[marker + 1 :])
    early = [at for at in telling if at < marker]
    if early and early[0] < asking and (points_back or telling[-1] < marker or len(early) > 2):
        return text
    if early and (telling[-1] < marker or (used and early[-1] >= used[0].after > asking)):
        first = next(at for at in early if at > asking) if early[-1] > asking else early[0]
        first -= first > 0 and words[first - 1].is_a("determiner") and first - 1 not in timed
    else:
        first = marker + (not words[marker].text.isalpha())
    # In "not to pay", the negation stands before the word that begins the matter.
    for at in range(first - 1, asking, -1):
        if at in timed or not words[at].is_a("frame", "negation"):
            break
        if words[at].is_a("negation"):
            first = at - (text[words[at].start - 1] in "'’")
    start, end = words[first].start, words[max(telling[-1], first)].end
    end += len(re.split(r"[\s,.;:!?]", text[end:], maxsplit=1)[0])
    if last := next((each for each in words[telling[-1] + 1 : telling[-1] + 2] if each.is_a("pronoun")), None):
        end = last.end
    cuts = {at for run in used for at in range(words[run.first].start, words[run.after - 1].end)}
    cuts |= {at for number in timed for at in range(words[number].start, words[number].end)}
    return re.sub(r" +(?=[ ,])", "", "".join(text[at] for at in range(start, end) if at not in cuts)).strip(" ,:")


def _at(words: Sequence[Word], at: int) -> Word:
    return words[at] if 0 <= at < len(words) else Word("", 0, 0, {"stop": True})


def _written(text: str, words: Sequence[Word], run: Phrase) -> str:
    return text[words[run.first].start : words[run.after - 1].end]
