"""Sending a calendar invitation for a time that has been agreed."""

import re
from contextlib import suppress
from datetime import datetime, timedelta
from typing import ClassVar

from pydantic import Field

from journeyman.graph.ids import stable_id
from journeyman.graph.records.conversations import Event, Request
from journeyman.graph.records.jobs import Job
from journeyman.graph.records.org import Person
from journeyman.graph.records.values import domain_of
from journeyman.graph.store import OneOf
from journeyman.language.locale_files import any_of, languages
from journeyman.language.messages import day_and_time, english, reply_language, say
from journeyman.language.names import EVERYONE
from journeyman.language.passages import flat, sentences
from journeyman.language.questions import said_in
from journeyman.language.recurrence import Schedule
from journeyman.language.times.meetings import MeetingTime, meeting_in
from journeyman.mailbox.jobs import job_reports
from journeyman.mailbox.reading import subjects
from journeyman.org.people import directory
from journeyman.outcomes import Refused
from journeyman.work import errands, recipients
from journeyman.work.ability import Ability, Reading, Said, Understood
from journeyman.work.topics import topic_in
from journeyman.work.turn import Turn

USUAL_MINUTES = 30


class Invite(Ability):
    """Mail a calendar invitation for an agreed time to the asker and others. You can't see calendars or book rooms."""

    example: ClassVar = english("example_invite")
    effect: ClassVar = "acts"
    otherwise: ClassVar = "order"

    who: list[str] = Field(default=[EVERYONE], max_length=25, description=recipients.WHO)
    when: str = Field(max_length=600, description="A day and an hour, in words")
    title: str = Field(default="", max_length=200)
    minutes: int = Field(default=USUAL_MINUTES, ge=5, le=24 * 60)

    @classmethod
    async def worked_out(cls, reading: Reading, sentence: str) -> Understood:
        """Take the time from the message. One that only the thread gives is put to the asker first."""
        brief, texts = reading.brief, (await reading.surroundings()).texts
        if not brief.may_instruct:
            return Understood(None)
        said = [
            sentence,
            *(each for each in said_in(brief.text, brief.worker_name, brief.asker_name) if sentence not in each),
        ]
        rows = await recipients.named_in(reading, sentence)
        rows = [row for row in rows if row.others and not set(row.names) <= set(brief.places)] or rows
        who = [name for row in rows for name in row.others]
        meeting = own = next(
            filter(None, (meeting_in(each, brief.written, brief.language) for each in (*said, " ".join(said)))), None
        )
        for text in (each for each in reversed(texts) if each.part == "thread"):
            for start, end in reversed(sentences(text.words)):
                with suppress(Refused):
                    meeting = meeting or meeting_in(text.words[start:end], text.written, brief.language)
        if meeting is None:
            raise Refused("no-time", say("invite_when"), say("time_again"))
        when = day_and_time(meeting.start.astimezone(brief.written.tzinfo)).rpartition(" (")[0]
        title = _title(sentence, [(row.start, row.end) for row in rows], own, brief.subject)
        invite = cls(who=who[:25] or [EVERYONE], when=when, title=title[:200], minutes=meeting.minutes or USUAL_MINUTES)
        return Understood(invite, own is not None)

    def proposal(self) -> str:
        names = errands.joined(say("everyone_here") if each == EVERYONE else each for each in self.who or [EVERYONE])
        return say("propose_invite", names=names, when=self.when, title=self.title or say("a_meeting"))

    def time_meant(self, written: datetime) -> Schedule | None:
        found = next(
            filter(None, (meeting_in(self.when, written, each) for each in (reply_language.get(), *languages()))), None
        )
        return Schedule(found.start) if found else None

    def do(self, turn: Turn) -> Said:
        if turn.time_meant is None:
            raise Refused("no-time", say("invite_when"), say("time_again"))
        if not turn.worker.mailbox:
            raise Refused("no-mailbox", say("invite_needs_mail"), say("nothing_sent"))
        guests = recipients.look_up(turn, self.who or [EVERYONE], outsiders=True)
        to, title = {turn.asker.email: turn.asker.name} | guests, flat(self.title) or say("a_meeting")
        client, start = errands.client_for(turn, to, title), turn.time_meant.due.astimezone(turn.zone)
        uid = f"{stable_id('ev', turn.request.id, self.call().model_dump())}@{domain_of(turn.worker.email)}"
        event = Event(uid=uid, title=title, start=start, end=start + timedelta(minutes=self.minutes))
        meeting = Meeting(event=event, guests=[directory.digest_of(turn.tx, each) for each in to])
        job = turn.set_job(meeting, say("subject_invitation", title=title), start, client)
        return meeting.announce(turn, job, to)


class Meeting(Ability):
    """The job that stands for a meeting until it begins, so that its asker can move it or call it off."""

    open_to: ClassVar = "a yes"

    event: Event
    guests: list[str]
    """By digest."""

    def when_due(self, turn: Turn, job: Job) -> None:
        turn.finish(job)

    def when_cancelled(self, turn: Turn, job: Job) -> None:
        self._revised(is_cancelled=True).announce(turn, job, self._invited(turn, job))

    def moved(self, turn: Turn, job: Job, to: Schedule) -> Said:
        if to.rule:
            raise Refused("unclear-time", say("invite_once"), say("time_again"))
        start = to.due.astimezone(turn.zone)
        meeting = self._revised(start=start, end=start + (self.event.end - self.event.start))
        return meeting.announce(turn, turn.change(job, call=meeting.call(), due=start), self._invited(turn, job))

    def announce(self, turn: Turn, job: Job, to: dict[str, str]) -> Said:
        event, names = self.event, errands.joined(to.values())
        errand = SendInvitation(event=event, names=names, when=day_and_time(event.start.astimezone(turn.zone)))
        subject = say("subject_called_off" if event.is_cancelled else "subject_invitation", title=event.title)
        for email in to:
            errands.send(turn, errand, email, subject, job.client, made_of=job, by_mail=True)
        minutes = (event.end - event.start) // timedelta(minutes=1)
        text = say(
            "inviting_again" if event.sequence else "inviting",
            names=names,
            title=event.title,
            when=errand.when,
            count=minutes,
        )
        return Said(text=text, carries=job.client, about=job.id)

    def _revised(self, **changes: object) -> "Meeting":
        event = self.event.model_copy(update=changes | {"sequence": self.event.sequence + 1})
        return self.model_copy(update={"event": event})

    def _invited(self, turn: Turn, job: Job) -> dict[str, str]:
        """Find the guests' addresses in their first invitations."""
        runs = turn.tx.find(Request, job=OneOf([each.id for each in turn.tx.find(Job, request=job.request)]))
        found = {each.sender for each in runs if directory.digest_of(turn.tx, each.sender) in self.guests}
        return {email: errands.name_at(turn, email) for email in sorted(found)}


class SendInvitation(Ability):
    """The errand that takes an invitation to one person."""

    open_to: ClassVar = "a yes"

    event: Event
    names: str
    when: str

    def when_due(self, turn: Turn, job: Job) -> Said | None:
        asker = turn.tx.need(Person, job.asker)
        if self.event.end < turn.now:
            job_reports.fail(turn.tx, job, "The meeting was over before its invitation could be sent.")
            return None
        text = say(
            "invitation", name=asker.name, email=asker.email, title=self.event.title, when=self.when, names=self.names
        )
        if self.event.is_cancelled:
            text = say("called_off", name=asker.name, title=self.event.title, when=self.when)
        elif turn.request.sender == asker.email:
            text = say("own_invitation", title=self.event.title, when=self.when)
        return errands.delivered(turn, job, text, event=self.event)


def _title(sentence: str, names: list[tuple[int, int]], meeting: MeetingTime | None, subject: str) -> str:
    """Take words in quotes, or those after "for" or "about" that are no name and no time, or else the subject."""
    if quoted := re.search(r'["“„«]\s*(.{3,}?)\s*["”“»]', sentence):
        return quoted[1]
    cuts = [*names, *(meeting.spans if meeting and meeting.text == sentence else ())]
    rest = "".join("|" if any(start <= at < end for start, end in cuts) else each for at, each in enumerate(sentence))
    found = re.finditer(
        rf"(?:\b(?:{any_of('about')}|{any_of('to')}|{any_of('called')})|[:,]| [-–]) (?=([^|,:.?!]+))", rest
    )
    parts = [
        re.sub(
            rf"(?:\s+(?:{any_of('about')}|{any_of('to')}|{any_of('please')}|{any_of('and')}))+\s*$", "", each[1]
        ).strip()
        for each in found
    ]
    title = next((each for each in parts if topic_in(each, Invite)), "") or subjects.without_prefixes(subject)
    title = re.sub(rf"^(?:(?:{any_of('about')}|{any_of('called')}) )+", "", title)
    return title[:1].upper() + title[1:]
