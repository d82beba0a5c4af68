"""The status report of a team or project: now, or again and again."""

import re
from collections.abc import Sequence
from contextlib import suppress
from datetime import datetime, timedelta
from typing import ClassVar
from zoneinfo import ZoneInfo

from pydantic import Field

from journeyman.graph.records.jobs import Job
from journeyman.graph.records.org import Person, Place
from journeyman.language import messages, recurrence
from journeyman.language.messages import day, day_and_time, english, say
from journeyman.language.names import ME
from journeyman.language.recurrence import Schedule
from journeyman.language.terms import as_written
from journeyman.language.times.grammar import phrases_in
from journeyman.language.times.periods import period_in
from journeyman.language.times.schedule import MORNING, schedule_in
from journeyman.language.times.words import words_of
from journeyman.mailbox.jobs import job_reports, jobs
from journeyman.memory.knowledge import lines
from journeyman.memory.knowledge.knowledge import Standing
from journeyman.memory.sessions.actions import Action
from journeyman.org.access.readers import as_reader
from journeyman.org.people import directory
from journeyman.outcomes import Refused
from journeyman.work import errands, recipients
from journeyman.work.abilities.records import Narrowing, name_one, places_meant, sections
from journeyman.work.ability import Ability, Reading, Said, Understood
from journeyman.work.actions import lists
from journeyman.work.messages import Brief
from journeyman.work.topics import topic_in
from journeyman.work.turn import Turn

WEEKLY, WEEK = "FREQ=WEEKLY", timedelta(days=7)


class StatusReport(Ability):
    """Report how a project or team stands: what was done, what is late, what is next and what was decided."""

    example: ClassVar = english("example_report")
    may_be_scheduled: ClassVar = True

    place: str = Field(default="", max_length=120, description="The name of a project or team")
    days: int = Field(default=7, ge=1, le=366, description="How far back it looks for what was done and decided")

    @classmethod
    async def worked_out(cls, reading: Reading, sentence: str) -> Understood:
        """A repetition asks for a regular report. The state of something that is no place is a plain question."""
        brief = reading.brief
        with suppress(Refused):
            if (asked := schedule_in(sentence, brief.written)) and asked.rule:
                return await WeeklyDigest.worked_out(reading, sentence)
        place = _place_in(brief, sentence, cls)
        if place and not as_written(brief.places, place) and not (place.istitle() and " " not in place):
            return Understood(None)
        period = period_in(sentence, brief.written, brief.language)
        place = place or next(iter(as_written(brief.places, f"{brief.subject} {brief.text}")), "")
        return Understood(cls(place=place, days=min((period and period.days) or 7, 366)))

    def do(self, turn: Turn) -> Said | None:
        [place, *_], unknown = places_meant(turn, self.place)
        return None if unknown else report(turn, place, turn.now - timedelta(days=self.days))


class WeeklyDigest(Ability):
    """Send a project's or team's status report and news regularly, until it is cancelled. Weekly, unless asked."""

    example: ClassVar = english("example_digest")
    effect: ClassVar = "acts"

    place: str = Field(default="", max_length=120, description="The name of a project or team")
    when: str = Field(default="", max_length=600, description="In words, such as 'every Friday at 15:00'")
    who: list[str] = Field(default=[], max_length=25, description="Its readers' names, with 'me'. Empty for the asker")

    @classmethod
    async def worked_out(cls, reading: Reading, sentence: str) -> Understood:
        """Others read it only where they are named in a row with the asker, or before the place."""
        brief = reading.brief
        rows = [each for each in await recipients.named_in(reading, sentence) if not set(each.names) & {*brief.places}]
        who = next((each.names for each in rows[:1] if each.others), [])
        place = _place_in(brief, sentence if not who else sentence[: rows[0].start] + sentence[rows[0].end :], cls)
        return Understood(cls(place=place, when=sentence[:600], who=who[:25]), not who or ME in who)

    def proposal(self) -> str:
        names = errands.joined(say("you") if each == ME else each for each in self.who or [ME])
        return say("propose_digest", place=self.place or say("your_place"), names=names)

    def time_meant(self, written: datetime) -> Schedule:
        asked, often = schedule_in(self.when, written), _repeating_in(self.when, written)
        if asked and (asked.rule or not often):
            return Schedule(asked.due, asked.rule or WEEKLY)
        if often and often.rule:
            return Schedule(asked.due, recurrence.without_days(often.rule)) if asked else often
        monday = datetime.combine(written.date() - timedelta(days=written.weekday()), MORNING, written.tzinfo)
        return Schedule(recurrence.next_time(WEEKLY, monday, written), WEEKLY)

    def do(self, turn: Turn) -> Said:
        reported = turn.tx.get(Place, (turn.last_word and turn.last_word.about) or "")
        [place, *_], unknown = places_meant(turn, self.place or (reported.name if reported else ""))
        if unknown or turn.time_meant is None:
            message = say("digest_unknown_place", place=self.place)
            raise Refused("unknown-place", message, name_one(turn.shared_places))
        to = recipients.look_up(turn, self.who or [ME])
        readers = [directory.person(turn.tx, email) for email in to]
        if outside := [each.name for each in readers if place.id not in as_reader(turn.tx, each).places]:
            raise Refused(
                "cannot-write", say("cannot_write_to", name=errands.joined(outside)), say("name_someone_else")
            )
        (first, rule), ids = turn.time_meant, [] if to.keys() == {turn.asker.email} else [each.id for each in readers]
        for earlier in jobs.asked_for(turn.tx, worker=turn.worker.id, asker=turn.asker.id):
            given = earlier.call.arguments
            if earlier.call.ability == self.name() and (given["place"], given.get("who", [])) == (place.id, ids):
                jobs.end(turn.tx, earlier, "cancelled", turn.asker.id, turn.request.id)
        zone, due = first.tzinfo.key if isinstance(first.tzinfo, ZoneInfo) else None, first.astimezone(turn.zone)
        title = say("title_digest", place=place.name)
        job = turn.set_job(WeeklyDigest(place=place.id, who=ids), title, first, place.client, rule=rule, zone=zone)
        is_plain = recurrence.name_of(rule or WEEKLY) == "weekly" and not {",", "INTERVAL"} & set(
            re.findall(r",|\w+", rule or "")
        )
        often = say("every_weekday", weekday=messages.weekday(due)) if is_plain else recurrence.in_words(rule or WEEKLY)
        names = errands.joined(say("you") if email == turn.asker.email else name for email, name in to.items())
        text = say("digest_set", place=place.name, names=names, often=often, when=day_and_time(due))
        return Said(text=say("cancel_any_time", text=text), carries=place.client, about=job.id)

    def when_due(self, turn: Turn, job: Job) -> Said | None:
        place, meant = turn.tx.need(Place, self.place), (turn.request.meant_for or turn.now).astimezone(turn.zone)
        if not turn.may_speak_of(place):
            turn.change(job, state="failed", due=None)
            return Said(text=say("digest_stopped"))
        job = job.but(rule=job.rule or WEEKLY)  # the first release stored none
        turn.repeat(job)
        since = meant - (timedelta(days=31) if "MONTHLY" in (job.rule or "") else WEEK)
        runs = [each.time for each in job.editions if each.state == "running" and each.run != turn.request.id]
        since = max(runs, default=since)
        errand, subject = SendReport(place=place.id, since=since), say("title_digest", place=place.name)
        for person in turn.tx.get_many(Person, set(self.who) - {job.asker}).values():
            if place.id in as_reader(turn.tx, person).places:
                errands.send(turn, errand, person.email, subject, place.client, made_of=())
        if self.who and job.asker not in self.who:
            return None
        said, missed = report(turn, place, since.astimezone(turn.zone), with_news=True), (turn.now - meant).days // 7
        more = (say("covers_one_week") if missed == 1 else say("covers_weeks", count=missed)) * bool(missed)
        return said.model_copy(update={"text": said.text + turn.lateness + more, "about": job.id})


class SendReport(Ability):
    """The errand that takes a regular report to a reader other than its asker. It holds what that reader may see."""

    open_to: ClassVar = "a yes"

    place: str
    since: datetime

    def when_due(self, turn: Turn, job: Job) -> Said | None:
        place, asker = turn.tx.need(Place, self.place), turn.tx.need(Person, job.asker)
        if not turn.may_speak_of(place):
            job_reports.fail(turn.tx, job, "It can no longer go to its recipient.")
            return None
        turn.finish(job)
        said = report(turn, place, self.since.astimezone(turn.zone), with_news=True)
        return said.model_copy(update={"text": f"{said.text}\n\n{say('report_asked_by', name=asker.name)}"})


def report(turn: Turn, place: Place, since: datetime, *, with_news: bool = False) -> Said:
    """Write a place's report from its actions and its records. Each of the four parts is there, also if it is empty."""
    today, tracked = turn.now.date(), lists.in_places(turn, [place])
    new = Narrowing([place], since=since).standings(turn)
    promised = lists.untracked(lines.still_open(Narrowing([place]).standings(turn, "commitment", "status")), tracked)
    late = [each for each in promised if (each.record.due or today) < today]
    parts: dict[str, Sequence[Standing | Action]] = {
        "done": [
            *(e for e in tracked if e.now.state == "done" and e.now.time > since),
            *(e for e in new if e.record.closed),
        ],
        "late": [*(each for each in tracked if lists.is_late(each, today)), *late],
        "next": [
            *(e for e in tracked if e.is_open and not lists.is_late(e, today)),
            *(e for e in promised if e not in late),
        ],
        "decided": [each for each in new if each.record.kind == "decision"],
    }
    if with_news and (news := [e for e in new if e.record.kind not in ("decision", "commitment", "status")]):
        parts["news"] = news
    said = sections(
        turn,
        [(say(f"report_{name}") + f" {say('report_nothing')}" * (not found), found) for name, found in parts.items()],
    )
    note = say("may_be_done") * any(each.record.kind == "commitment" for each in promised)
    text = "\n\n".join(filter(None, [say("report", place=place.name, day=day(since)), said.text, note]))
    return Said(
        text=text,
        citations=said.citations,
        carries=place.client,
        about=place.id,
        outcome=None if said.citations else "empty",
    )


def _place_in(brief: Brief, sentence: str, kind: type[Ability]) -> str:
    words = words_of(sentence, brief.language)
    timed = {at for each in phrases_in(words) for at in range(words[each.first].start, words[each.after - 1].end)}
    rest = "".join(each for at, each in enumerate(sentence.partition(",")[0]) if at not in timed)
    return next(iter(as_written(brief.places, sentence)), topic_in(rest, kind, StatusReport))[:120]


def _repeating_in(words: str, written: datetime) -> Schedule | None:
    """Read a word such as "daily" that stands before its noun, where the grammar takes it for part of the matter."""
    for word in words.split():
        with suppress(Refused):
            found = schedule_in(word, written)
            if found and found.rule and (recurrence.name_of(found.rule) != "weekly" or "INTERVAL" in found.rule):
                return found
    return None
