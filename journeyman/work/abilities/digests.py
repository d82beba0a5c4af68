"""The weekly digest of a team or project."""

import calendar
from datetime import datetime, time, timedelta
from typing import ClassVar, Self

from pydantic import Field

from journeyman.clock import day, day_and_time
from journeyman.graph.records.jobs import Job
from journeyman.graph.records.org import Place
from journeyman.language import recurrence
from journeyman.language.recurrence import Schedule
from journeyman.language.terms import as_written
from journeyman.language.times.schedule import MORNING, schedule_in
from journeyman.mailbox.jobs import jobs
from journeyman.outcomes import Refused
from journeyman.work.abilities.records import Narrowing, listed, name_one, places_meant
from journeyman.work.ability import Ability, Said
from journeyman.work.messages import Brief
from journeyman.work.topics import topic_in
from journeyman.work.turn import Turn

WEEKLY = "FREQ=WEEKLY"


class WeeklyDigest(Ability):
    """Send the asker a digest of a project or team every week, until they cancel it."""

    example: ClassVar = "Send me the digest for (a project) every Monday"
    effect: ClassVar = "acts"

    place: str = Field(default="", max_length=120, description="The name of a project or team")
    when: str = Field(default="", max_length=600, description="A weekday, and perhaps a time")

    @classmethod
    def guessed(cls, brief: Brief, sentence: str) -> Self:
        place = next(iter(as_written(brief.places, sentence)), topic_in(sentence, cls))
        return cls(place=place[:120], when=sentence[:600])

    def proposal(self) -> str:
        return f"send you a weekly digest for {self.place or 'your place'}"

    def time_meant(self, written: datetime) -> Schedule:
        asked = schedule_in(self.when, written)
        if (
            asked
            and asked.rule
            and (recurrence.name_of(asked.rule) != "weekly" or "," in asked.rule or "INTERVAL" in asked.rule)
        ):
            raise Refused("weekly-only", "I send a digest once a week.", "Name a weekday.")
        return Schedule(asked.due if asked else _next(0, MORNING, written), WEEKLY)

    def do(self, turn: Turn) -> Said:
        [place, *_], unknown = places_meant(turn, self.place)
        if unknown or turn.time_meant is None:
            message = f"I send digests for whole teams and projects, and we share none named “{self.place}” here."
            raise Refused("unknown-place", message, name_one(turn.shared_places))
        due = turn.time_meant.due.astimezone(turn.zone)
        weekly = WeeklyDigest(place=place.id, when=f"{calendar.day_name[due.weekday()]} at {due:%H:%M}")
        for earlier in jobs.open_jobs(turn.tx, worker=turn.worker.id, asker=turn.asker.id):
            if earlier.call.ability == self.name() and earlier.call.arguments["place"] == place.id:
                jobs.end(turn.tx, earlier, "cancelled", turn.asker.id, turn.request.id)
        job = turn.set_job(weekly, f"The weekly digest for {place.name}", due, place.client, rule=WEEKLY)
        text = f"I'll send you the digest for {place.name} every {due:%A}, first on {day_and_time(due)}."
        return Said(text=f"{text} Tell me to cancel it at any time.", carries=place.client, about=job.id)

    def when_due(self, turn: Turn, job: Job) -> Said:
        place, meant = turn.tx.need(Place, self.place), (turn.request.meant_for or turn.now).astimezone(turn.zone)
        if not turn.may_speak_of(place):
            turn.change(job, state="failed", due=None)
            return Said(
                text="I have stopped a weekly digest of yours, since you or I can no longer see what it is about."
            )
        weekday, hour = self.when.split(" at ")  # as `do` stored them
        due = _next(list(calendar.day_name).index(weekday), time.fromisoformat(hour), turn.now)
        turn.change(job, state="waiting", due=due, rule=WEEKLY)
        narrowing = Narrowing([place], since=meant - timedelta(days=7))
        found = sorted(narrowing.standings(turn), key=lambda each: each.record.kind != "decision")
        span = f"{place.name} since {day(meant - timedelta(days=7))}"
        said = listed(turn, narrowing, found, f"New in {span}:", f"I know of nothing new in {span}.")
        missed = (turn.now - meant).days // 7
        more = f" It also covers the {'week' if missed == 1 else f'{missed} weeks'} since." * bool(missed)
        return said.model_copy(update={"text": said.text + turn.lateness + more, "about": job.id})


def _next(weekday: int, hour: time, after: datetime) -> datetime:
    start = datetime.combine(after.date() + timedelta(days=(weekday - after.weekday()) % 7), hour, after.tzinfo)
    return recurrence.next_time(WEEKLY, start, after)
