"""Tells whether a reply to the worker's confirmation gives what was set a new time."""

import re

from journeyman.language.locale_files import any_of
from journeyman.language.times.changes import new_time_in
from journeyman.work.abilities.rescheduling import Reschedule
from journeyman.work.ability import Reading, every_ability
from journeyman.work.actions import progress
from journeyman.work.worker.recognising import Sentence


async def among(reading: Reading, sentences: list[Sentence]) -> list[Sentence]:
    """Put such a sentence to `Reschedule`. One that clearly asks for something new is left to its own ability."""
    brief = reading.brief
    for sentence in sentences if brief.time_set else ():
        when = new_time_in(sentence.text, brief.time_set or brief.written, brief.language)
        corrects = bool(re.search(rf"\b{any_of('correcting')}", sentence.text))
        asks_anew = sentence.sure and sentence.label in every_ability() and sentence.label != "update_action"
        if when is None or (asks_anew and not (corrects and sentence.label in ("weekly_digest", "invite"))):
            continue
        [scores] = await reading.classify(progress.news_examples(), [sentence.text[:600]])
        if scores["moved"] == max(scores.values()) or (corrects and scores["moved"] > progress.LIKELY / 2):
            # A chat moves on, so there "it" may be something else.
            is_sure = (corrects or scores["moved"] >= progress.SURE) and (brief.follows_up or corrects)
            moved = Sentence(sentence.text, Reschedule.name(), is_sure, Reschedule(when=when[:600]))
            return [moved if each == sentence else each for each in sentences]
    return sentences
