"""Adds to a classifier's scores what a sentence's form shows: a question, a time, a place, or a line of "help"."""

import re
from functools import cache

from journeyman.language.detection import known_language_of
from journeyman.language.locale_files import any_of, languages
from journeyman.language.messages import speaking, translated
from journeyman.language.passages import is_question
from journeyman.language.times.choosing import Unclear, choose
from journeyman.work.ability import every_ability
from journeyman.work.messages import Brief
from journeyman.work.worker.openings import opening_of

HINT, AS_TAUGHT = 0.12, 0.35
PLAUSIBLE = 0.25
"""The score that an ability needs before a time or a place counts for it."""
ANY_PLACE = "Halcyon"
"""Stands for a place's name, which would otherwise be read for its meaning."""


def has_the_form_of_a_question(sentence: str) -> bool:
    return opens_a_question(sentence) or is_question(sentence)


def with_hints(scores: dict[str, float], sentence: str, brief: Brief) -> dict[str, float]:
    scores, asks, opens = dict(scores), has_the_form_of_a_question(sentence), opens_a_question(sentence)
    timed = _has_a_time(sentence, brief)
    scores["question"] += HINT * asks
    for name, kind in every_ability().items():
        if name not in scores:
            continue
        plausible, fields = scores[name] >= PLAUSIBLE, kind.model_fields
        scores[name] += HINT / 2 * (asks and kind.effect == "looks")
        scores[name] += HINT * (plausible and ("when" in fields or name == "chase") and timed and not opens)
        scores[name] += HINT * (plausible and "place" in fields and ANY_PLACE in sentence)
        scores[name] += AS_TAUGHT * bool(kind.example and _as_taught(kind.example).fullmatch(sentence))
    is_for_another = opening_of(sentence) and not (opens or re.search(rf"\b{any_of('me')}", sentence))
    if "remind" in scores and not (timed or is_for_another):  # someone else can be reminded at once
        scores["remind"] = 0 if opens else scores["remind"] - HINT * (not _has_a_time(brief.text, brief))
    return scores


def opens_a_question(sentence: str) -> bool:
    return bool(re.match(rf"¿?{any_of('question')}", sentence))


def _has_a_time(text: str, brief: Brief) -> bool:
    try:
        return bool(choose(text[:2000], known_language_of(brief.text or text)).fields)
    except Unclear:
        return True


@cache
def _as_taught(example: str) -> re.Pattern[str]:
    """Make a pattern of an ability's line in "help", in every language. Its brackets stand for any words."""
    patterns = []
    for language in languages():
        with speaking(language):
            parts = re.split(r"\(.*?\)", translated(example).strip("¿? "))
        patterns.append(".*".join(re.escape(part.strip()) for part in parts))
    return re.compile(rf"¿?(?:{'|'.join(patterns)})[\s?.!]*", re.IGNORECASE)
