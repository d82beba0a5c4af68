"""Chasing a thread that nobody has answered."""

from datetime import datetime
from typing import ClassVar, Self

from pydantic import Field

from journeyman.graph.records.conversations import Request
from journeyman.graph.records.jobs import Job
from journeyman.graph.store import Between
from journeyman.language.messages import day, day_and_time, english, say
from journeyman.language.recurrence import Schedule
from journeyman.language.times.schedule import END_OF_DAY, schedule_in
from journeyman.outcomes import Refused
from journeyman.work.ability import Ability, Said
from journeyman.work.messages import Brief
from journeyman.work.turn import Turn


class Chase(Ability):
    """Write once to the others in this thread, if none of them has answered by a certain time."""

    example: ClassVar = english("example_chase")
    effect: ClassVar = "acts"

    by: str = Field(max_length=600, description="In words, such as 'Tuesday'")

    def proposal(self) -> str:
        return say("propose_chase", by=self.by)

    @classmethod
    def guessed(cls, brief: Brief, sentence: str) -> Self:
        return cls(by=sentence[:600])

    def time_meant(self, written: datetime) -> Schedule | None:
        return schedule_in(self.by, written, usual=END_OF_DAY)

    def do(self, turn: Turn) -> Said:
        request = turn.request
        if not request.copied:
            raise Refused("nobody-to-chase", say("nobody_to_chase"), say("copy_me"))
        if any(each.sender != request.sender for each in self._since(turn)):
            return Said(text=say("already_answered"))
        if turn.time_meant is None:
            raise Refused("no-day", say("by_when"), say("ask_with_a_day"))
        due = turn.time_meant.due
        job = turn.set_job(self, say("title_chase"), due, None, in_thread=True, listens_in=request.conversation)
        text = say("chase_set", when=day_and_time(due))
        return Said(text=text, about=job.id)

    def when_due(self, turn: Turn, job: Job) -> Said:
        # It goes on listening, so that an answer still stops a chase that waits for approval.
        turn.change(job, state="done")
        asked = job.editions[0].time.astimezone(turn.zone)
        return Said(text=say("chase", name=turn.asker.name, day=day(asked)))

    def _since(self, turn: Turn) -> list[Request]:
        later = Between(after=turn.request.stored)
        return [
            each for each in turn.tx.find(Request, conversation=turn.conversation.id, stored=later) if each.verified
        ]
