"""Giving a new time to the reminder, chase, report or meeting that was last confirmed in a thread."""

from datetime import datetime
from typing import ClassVar
from zoneinfo import ZoneInfo

from pydantic import Field

from journeyman.graph.ids import stable_id
from journeyman.graph.records.memory import DERIVED_FROM
from journeyman.graph.store import Link
from journeyman.language import recurrence
from journeyman.language.messages import day_and_time, say
from journeyman.language.recurrence import Schedule
from journeyman.language.times.schedule import schedule_in
from journeyman.mailbox.jobs import job_reports, jobs
from journeyman.outcomes import Refused
from journeyman.work.abilities.inviting import Meeting
from journeyman.work.ability import Ability, Said, ability_for
from journeyman.work.turn import Turn


class Reschedule(Ability):
    """Give a new time to the reminder, chase, regular report or invitation that you last confirmed in this thread."""

    effect: ClassVar = "acts"
    in_every_role: ClassVar = True

    when: str = Field(max_length=600, description="The whole new time, in words")

    def proposal(self) -> str:
        return say("propose_new_time", when=self.when)

    def time_meant(self, written: datetime) -> Schedule | None:
        return schedule_in(self.when, written)

    def do(self, turn: Turn) -> Said:
        job = turn.job_confirmed
        if not (job and turn.time_meant and turn.may_hear(job.client, job.basis, job.tool_places)):
            raise Refused("nothing-to-move", say("nothing_to_move"), say("ask_again"))
        first, rule = turn.time_meant
        if isinstance(meeting := ability_for(job.call), Meeting):
            return meeting.moved(turn, job, turn.time_meant)
        rule, zone = rule or job.rule, first.tzinfo.key if isinstance(first.tzinfo, ZoneInfo) else None
        if rule and not turn.time_meant.rule:
            rule = recurrence.without_days(rule)
        # A rule counts from its job's first time, so a new job takes the old one's place.
        jobs.end(turn.tx, job, "cancelled", turn.asker.id, turn.request.id)
        new = job.but(
            id=stable_id("jb", job.id, turn.request.id), version=0, editions=(), due=first, rule=rule, zone=zone
        )
        job_reports.change(turn.tx, new, turn.asker.id, turn.request.id)
        turn.tx.link(Link(new.id, DERIVED_FROM, source) for source in turn.known.sources(job.basis))
        when = day_and_time(first.astimezone(turn.zone))
        text = (
            say("moved_repeating", often=recurrence.in_words(rule), when=when) if rule else say("moved_once", when=when)
        )
        return Said(text=text, about=new.id)
