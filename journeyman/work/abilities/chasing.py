"""Chasing a thread that nobody has answered."""

from datetime import datetime
from typing import ClassVar, Self

from pydantic import Field

from journeyman import clock
from journeyman.clock import day
from journeyman.graph.records.conversations import Request
from journeyman.graph.records.jobs import Job
from journeyman.graph.store import Between
from journeyman.language.recurrence import Schedule
from journeyman.language.times.schedule import END_OF_DAY, schedule_in
from journeyman.outcomes import Refused
from journeyman.work.ability import Ability, Said
from journeyman.work.messages import Brief
from journeyman.work.turn import Turn


class Chase(Ability):
    """Write once to the others in this thread, if none of them has answered by a certain time."""

    example: ClassVar = "Chase this if nobody has answered by Tuesday (with me in copy)"
    effect: ClassVar = "acts"

    by: str = Field(max_length=600, description="In words, such as 'Tuesday'")

    def proposal(self) -> str:
        return f"chase this thread ({self.by})"

    @classmethod
    def guessed(cls, brief: Brief, sentence: str) -> Self:
        return cls(by=sentence[:600])

    def time_meant(self, written: datetime) -> Schedule | None:
        return schedule_in(self.by, written, usual=END_OF_DAY)

    def do(self, turn: Turn) -> Said:
        request = turn.request
        if not request.copied:
            raise Refused("nobody-to-chase", "Nobody else is on this message.", "Write to them with me in copy.")
        if any(each.sender != request.sender for each in self._since(turn)):
            return Said(text="Someone has answered since you asked, so there is nothing to chase.")
        if turn.time_meant is None:
            raise Refused("no-day", "I couldn't tell by when.", "Ask again in the thread, with a day such as Tuesday.")
        due = turn.time_meant.due
        job = turn.set_job(self, "A chase", due, None, in_thread=True, listens_in=request.conversation)
        text = (
            f"If nobody has answered by {clock.day_and_time(due)}, I'll write to everyone in the thread. "
            "I only see answers that have me in copy, so tell me to cancel if one comes another way."
        )
        return Said(text=text, about=job.id)

    def when_due(self, turn: Turn, job: Job) -> Said:
        # It goes on listening, so that an answer still stops a chase that waits for approval.
        turn.change(job, state="done")
        asked = job.editions[0].time.astimezone(turn.zone)
        return Said(text=f"{turn.asker.name} is waiting for an answer to the message of {day(asked)}. Could you reply?")

    def _since(self, turn: Turn) -> list[Request]:
        later = Between(after=turn.request.stored)
        return [
            each for each in turn.tx.find(Request, conversation=turn.conversation.id, stored=later) if each.verified
        ]
