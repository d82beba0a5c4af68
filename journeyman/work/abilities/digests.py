"""The weekly digest of a team or project."""

import calendar
from contextlib import suppress
from datetime import datetime, time, timedelta
from typing import ClassVar, Self

from pydantic import Field

from journeyman.graph.records.jobs import Job
from journeyman.graph.records.org import Place
from journeyman.language import messages, recurrence
from journeyman.language.messages import day, day_and_time, english, say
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

    example: ClassVar = english("example_digest")
    effect: ClassVar = "acts"

    place: str = Field(default="", max_length=120, description="The name of a project or team")
    when: str = Field(default="", max_length=600, description="A weekday, and perhaps a time")

    @classmethod
    def guessed(cls, brief: Brief, sentence: str) -> Self:
        place = next(iter(as_written(brief.places, sentence)), topic_in(sentence, cls))
        return cls(place=place[:120], when=sentence[:600])

    def proposal(self) -> str:
        return say("propose_digest", place=self.place or say("your_place"))

    def time_meant(self, written: datetime) -> Schedule:
        asked = schedule_in(self.when, written) or _repeating_in(self.when, written)
        if (
            asked
            and asked.rule
            and (recurrence.name_of(asked.rule) != "weekly" or "," in asked.rule or "INTERVAL" in asked.rule)
        ):
            raise Refused("weekly-only", say("weekly_only"), say("name_a_weekday"))
        return Schedule(asked.due if asked else _next(0, MORNING, written), WEEKLY)

    def do(self, turn: Turn) -> Said:
        [place, *_], unknown = places_meant(turn, self.place)
        if unknown or turn.time_meant is None:
            message = say("digest_unknown_place", place=self.place)
            raise Refused("unknown-place", message, name_one(turn.shared_places))
        due = turn.time_meant.due.astimezone(turn.zone)
        weekly = WeeklyDigest(place=place.id, when=f"{calendar.day_name[due.weekday()]} at {due:%H:%M}")
        for earlier in jobs.open_jobs(turn.tx, worker=turn.worker.id, asker=turn.asker.id):
            if earlier.call.ability == self.name() and earlier.call.arguments["place"] == place.id:
                jobs.end(turn.tx, earlier, "cancelled", turn.asker.id, turn.request.id)
        job = turn.set_job(weekly, say("title_digest", place=place.name), due, place.client, rule=WEEKLY)
        text = say("digest_set", place=place.name, weekday=messages.weekday(due), when=day_and_time(due))
        return Said(text=say("cancel_any_time", text=text), carries=place.client, about=job.id)

    def when_due(self, turn: Turn, job: Job) -> Said:
        place, meant = turn.tx.need(Place, self.place), (turn.request.meant_for or turn.now).astimezone(turn.zone)
        if not turn.may_speak_of(place):
            turn.change(job, state="failed", due=None)
            return Said(text=say("digest_stopped"))
        weekday, hour = self.when.split(" at ")  # as `do` stored them
        due = _next(list(calendar.day_name).index(weekday), time.fromisoformat(hour), turn.now)
        turn.change(job, state="waiting", due=due, rule=WEEKLY)
        narrowing = Narrowing([place], since=meant - timedelta(days=7))
        found = sorted(narrowing.standings(turn), key=lambda each: each.record.kind != "decision")
        span = say("span_since", span=place.name, day=day(meant - timedelta(days=7)))
        said = listed(turn, narrowing, found, say("new_in", span=span), say("nothing_new", span=span))
        missed = (turn.now - meant).days // 7
        more = (say("covers_one_week") if missed == 1 else say("covers_weeks", count=missed)) * bool(missed)
        return said.model_copy(update={"text": said.text + turn.lateness + more, "about": job.id})


def _next(weekday: int, hour: time, after: datetime) -> datetime:
    start = datetime.combine(after.date() + timedelta(days=(weekday - after.weekday()) % 7), hour, after.tzinfo)
    return recurrence.next_time(WEEKLY, start, after)


def _repeating_in(words: str, written: datetime) -> Schedule | None:
    """Read a word such as "daily" that stands before its noun, where the grammar takes it for part of the matter."""
    for word in words.split():
        with suppress(Refused):
            found = schedule_in(word, written)
            if found and found.rule and recurrence.name_of(found.rule) != "weekly":
                return found
    return None
