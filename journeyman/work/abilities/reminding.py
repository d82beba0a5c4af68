"""Reminders."""

import re
from datetime import datetime
from typing import ClassVar, Self

from pydantic import Field

from journeyman import clock
from journeyman.clock import day
from journeyman.graph.records.jobs import Job
from journeyman.language import times
from journeyman.outcomes import Refused
from journeyman.work.ability import Ability, Said
from journeyman.work.messages import Brief
from journeyman.work.turn import Turn

_ASKING = re.compile(
    r"(?:remind me|remember me(?= (?:on|at|in|to|tomorrow|next)\b)|(?:set|send me|i'd like) a reminder"
    r"|(?:ping|nudge|prod|poke|buzz|bug) me|(?:give|send) me a (?:nudge|ping|shout|prod|poke|signal)"
    r"|don'?t let me forget|make sure i don'?t forget)\b"
    r"(?![,:]? (?:wh|how|if\b))[,:]? ?(.*)",
    re.I,
)
_REPEATED = re.compile(
    r"\b(?:(?:every|each) (?:other )?(?:\w*day|week|month|year|morning|evening|hour)|daily$|weekly$)", re.I
)
_MATTER = re.compile(r"(?:^| )(?=(?:to|about|that) )|: ", re.IGNORECASE)
_AFTER_THE_TIME = re.compile(r"(?:,| [-–—]) (?!(?:at|on|in|around|first thing)\b)([^\d, ]+ [^\d,]+)$", re.IGNORECASE)


class Remind(Ability):
    """Remind the asker of something, once, at a later time."""

    wordings: ClassVar = (
        "Give me a reminder tomorrow to call them",
        "Alert me next week that I have to send it",
        "Can you remind me on Friday at 9 about this?",
        "Send me a note in two days so that I don't forget",
        "Jog my memory on Monday morning",
    )
    example: ClassVar = "Remind me on Friday at 14:00 to call the haulier"
    cue: ClassVar = r"remind|(?:forget|remember) to|(?:ping|nudge|prod|poke|alert|buzz) me|give me a (?:shout|heads)"
    effect: ClassVar = "acts"

    when: str = Field(max_length=600, description="In words, such as 'Friday at 14:00' or 'in 2 hours'")
    what: str = Field(default="", max_length=600, description="Such as 'to call the haulier'")

    @classmethod
    def heard(cls, sentence: str, rest: str) -> Self | None:
        if not (asked := _ASKING.search(sentence)) or len(sentence[: asked.start()].split()) > 4:
            return None
        when, *what = _MATTER.split(asked[1], maxsplit=1)
        aside = _AFTER_THE_TIME.search(when)
        matter = "".join(what) or rest[:600] or (aside[1] if aside else "")
        return cls(when=f"{sentence[: asked.start()]}{when}".strip(), what=matter)

    @classmethod
    def guessed(cls, brief: Brief, sentence: str) -> Self | None:
        when, *what = _MATTER.split(sentence.rstrip(".!?")[:600], maxsplit=1)
        due = times.moment_in(when, brief.written) or times.moment_in(sentence, brief.written)
        if due is None or _REPEATED.search(sentence) or re.search(r"\bme (?:wh|how\b|if\b)", sentence, re.I):
            return None
        return cls(when=f"{due:%A} {day(due)} at {due:%H:%M}", what="".join(what) or when)

    def proposal(self) -> str:
        return f"remind you ({self.when}): “{self.what}”"

    def time_meant(self, written: datetime) -> datetime | None:
        due = times.moment_in(self.when, written)
        if _REPEATED.search(self.when if due else f"{self.when} {self.what}") or _REPEATED.search(self.when):
            raise Refused("once-only", "I can't repeat a reminder, so I have set none.", "Ask for one day at a time.")
        return due or times.moment_in(f"{self.when} {self.what}", written)

    def do(self, turn: Turn) -> Said | None:
        due = turn.time_meant
        if due is None and (self.when or self.what).lower().startswith(("of ", "about ", "the ")):
            return None
        if due is None:
            offer = self.model_copy(update={"when": "tomorrow"}).call()
            text = "I couldn't tell when. Reply “yes” for tomorrow morning, or ask again with a day, such as 4 March."
            return Said(text=text, offer=offer)
        job = turn.set_job(self, f"A reminder {self._matter}", due, turn.client_in(self.what))
        return Said(text=f"I'll remind you on {clock.day_and_time(due)}: {self._matter}.", about=job.id)

    def when_due(self, turn: Turn, job: Job) -> Said:
        turn.finish(job)
        asked = f"On {day(job.editions[0].time.astimezone(turn.zone))} you asked me to remind you"
        if not turn.may_hear(job.client, job.basis, job.tool_places):
            return Said(text=f"{asked} of something that I may no longer repeat to you.")
        text = f"{asked}: {self._matter}.{turn.lateness}"
        return Said(text=text, basis=job.basis, carries=job.client, tool_places=job.tool_places)

    @property
    def _matter(self) -> str:
        return f"“{self.what}”" if self.what else "about this thread"
