"""Reminders, once or repeating."""

import re
from contextlib import suppress
from datetime import datetime
from typing import ClassVar, Self
from zoneinfo import ZoneInfo

from pydantic import Field

from journeyman.graph.records.jobs import Job
from journeyman.graph.records.org import Person
from journeyman.language import recurrence
from journeyman.language.detection import known_language_of
from journeyman.language.locale_files import any_of, load
from journeyman.language.messages import day, day_and_time, english, say
from journeyman.language.names import ME, Row
from journeyman.language.questions import own_subject, said_in
from journeyman.language.recurrence import Schedule
from journeyman.language.terms import terms
from journeyman.language.times.choosing import Chosen, Unclear, choose
from journeyman.language.times.grammar import phrases_in
from journeyman.language.times.schedule import schedule_in
from journeyman.language.times.words import words_of
from journeyman.org.people import directory
from journeyman.outcomes import Refused
from journeyman.work import errands, recipients
from journeyman.work.ability import Ability, Reading, Said, Understood
from journeyman.work.messages import Brief
from journeyman.work.turn import Turn

LONGEST, SHORT = 600, 6


class Remind(Ability):
    """Remind the asker, or colleagues, of something at a later time, once or again and again."""

    example: ClassVar = english("example_remind")
    effect: ClassVar = "acts"

    when: str = Field(max_length=LONGEST, description="In words, such as 'Friday at 14:00' or 'every weekday at 9'")
    what: str = Field(default="", max_length=LONGEST, description="Such as 'to call the haulier'")
    who: list[str] = Field(default=[], max_length=25, description=f"Empty for the asker alone. {recipients.WHO}")

    @classmethod
    async def worked_out(cls, reading: Reading, sentence: str) -> Understood:
        """Where it is for others, read the sentence as if it were for the asker, and add their names."""
        brief = reading.brief
        row, is_clear = await _others_reminded(reading, sentence)
        if row is None:
            return Understood(cls.guessed(brief, sentence), _is_put_to_the_worker(sentence, brief.language))
        if re.search(rf"\b{any_of('myself')}", lead := sentence[: row.start]) and not re.search(
            rf"\b{any_of('you')}", lead
        ):
            is_clear = False  # as in "I reminded Bo at 8", which asks for nothing
        before, me = re.sub(r"\b[aà] $", "", sentence[: row.start]), load(brief.language, "requests")["me"].split()[0]
        as_own, said = f"{before}{me}{sentence[row.end :]}", said_in(brief.text, brief.worker_name, brief.asker_name)
        text = " ".join(as_own if each == sentence else each for each in said)
        remind = cls.guessed(brief._replace(text=text), as_own, for_others=True)
        own = _read(as_own, brief.language)
        matter = re.search(rf"\b(?:{any_of('about')}|{any_of('to')}|{any_of('that')}) .+", sentence[row.end :])
        # Other sentences may be the asker's reasons, which aren't for the one who is reminded.
        what = matter[0].rstrip(".?! ")[:LONGEST] if matter and not (own and own.fields) else remind.what
        return Understood(
            cls(when=remind.when, what=what.replace(as_own, sentence)[:LONGEST], who=row.names[:25]), is_clear
        )

    @classmethod
    def guessed(cls, brief: Brief, sentence: str, *, for_others: bool = False) -> Self:
        """Take the time and the matter from the sentence, and from its neighbours where it lacks either."""
        language = known_language_of(brief.text or sentence)
        if (own := _read(sentence, language)) is None:
            return cls(when=sentence[:LONGEST])  # reading its time will say what is unclear
        if own.is_negated:
            raise Refused("no-reminder", say("no_reminder"), say("cancel_instead"))
        if own.is_for_others and not for_others:
            raise Refused("nobody-named", say("who_is_meant"), say("give_full_name"))
        others = [each for each in said_in(brief.text, brief.worker_name, brief.asker_name) if sentence not in each]
        if own.fields and (correction := _correction_after(sentence, brief, language)):
            raise Refused(
                "unclear-time", say("unclear_time", what=say("unclear_words", words=correction)), say("time_again")
            )
        timed = [each for each in others if _adds_to(own, _read(each, language))]
        beside = [each for each in others if each not in timed]
        leans = not (own.matter and own.fields) or (
            (own.points_back or own.refers_to_a_day) and len(terms(own.matter)) < 4
        )
        about = [*(beside or timed)[:3], *[sentence] * bool(own.fields and terms(own.matter))]
        what = " ".join(about) if leans and others else own.matter
        what = what or " ".join(timed) or own_subject(brief.subject) * (not brief.follows_up)
        return cls(when=" ".join([sentence, *timed[:1]])[:LONGEST], what=what[:LONGEST])

    def proposal(self) -> str:
        if self.who:
            names = errands.joined(say("you") if each == ME else each for each in self.who)
            words = words_of(self.when, known_language_of(self.when))
            when = " ".join(self.when[words[e.first].start : words[e.after - 1].end] for e in phrases_in(words))
            return say("propose_remind_others", names=names, when=when or say("now"), what=self.what)
        return (
            say("propose_reminder", when=self.when)
            if self.what in self.when
            else say("propose_remind", when=self.when, what=self.what)
        )

    def time_meant(self, written: datetime) -> Schedule | None:
        return schedule_in(self.when, written) or schedule_in(f"{self.when} {self.what}", written)

    def do(self, turn: Turn) -> Said:
        if turn.time_meant is None and self.who and ME not in self.who and self.what:
            return self._now(turn, recipients.look_up(turn, self.who))
        if turn.time_meant is None:
            offer = self.model_copy(update={"when": "tomorrow"}).call()
            text = say("remind_when")
            return Said(text=text, offer=offer)
        due, rule = turn.time_meant
        zone = due.tzinfo.key if isinstance(due.tzinfo, ZoneInfo) else None
        to = recipients.look_up(turn, self.who) if self.who else {}
        if to.keys() - {turn.asker.email}:
            return self._for_others(turn, to, turn.time_meant, zone)
        job = turn.set_job(
            self, say("title_reminder", matter=self._matter), due, turn.client_in(self.what), rule=rule, zone=zone
        )
        when = day_and_time(due.astimezone(turn.zone))
        if rule:
            text = say(
                "repeating_reminder_set",
                often=recurrence.in_words(rule),
                when=when,
                matter=self._matter,
            )
            return Said(text=say("cancel_any_time", text=text), about=job.id)
        return Said(text=say("reminder_set", when=when, matter=self._matter), about=job.id)

    def _now(self, turn: Turn, to: dict[str, str]) -> Said:
        client, subject = errands.client_for(turn, to, self.what), say("subject_reminder", name=turn.asker.name)
        for email in to:
            errands.send(turn, RemindOthers(what=self.what), email, subject, client, made_of=turn.request)
        return Said(text=say("reminding_now", names=errands.joined(to.values()), matter=self._matter), carries=client)

    def _for_others(self, turn: Turn, to: dict[str, str], schedule: Schedule, zone: str | None) -> Said:
        if not self.what:
            raise Refused("no-matter", say("remind_of_what"), say("ask_again"))
        client, (due, rule) = errands.client_for(turn, to, self.what), schedule
        names = errands.joined(say("you") if email == turn.asker.email else name for email, name in to.items())
        ids = [directory.person(turn.tx, email).id for email in to]
        title = say("title_reminder_for", names=names, matter=self._matter)
        job = turn.set_job(RemindOthers(what=self.what, people=ids), title, due, client, rule=rule, zone=zone)
        when = day_and_time(due.astimezone(turn.zone))
        if rule:
            text = say(
                "others_repeating_set", names=names, often=recurrence.in_words(rule), when=when, matter=self._matter
            )
            return Said(text=say("cancel_any_time", text=text), about=job.id, carries=client)
        return Said(
            text=say("others_reminder_set", names=names, when=when, matter=self._matter), about=job.id, carries=client
        )

    def when_due(self, turn: Turn, job: Job) -> Said:
        asked = say("you_asked_on", day=day(job.editions[0].time.astimezone(turn.zone)))
        if not turn.may_hear(job.client, job.basis, job.tool_places):
            turn.finish(job)
            return Said(text=say("reminder_walled", asked=asked))
        turn.repeat(job)
        text = say("reminder", asked=asked, matter=self._matter, late=turn.lateness)
        return Said(text=text, basis=job.basis, carries=job.client, tool_places=job.tool_places, about=job.id)

    @property
    def _matter(self) -> str:
        return say("matter", what=self.what) if self.what else say("about_this_thread")


class RemindOthers(Ability):
    """The job that reminds colleagues for its asker, and the errand to each of them."""

    open_to: ClassVar = "a yes"

    what: str
    people: list[str] = []
    lateness: str = ""

    def when_due(self, turn: Turn, job: Job) -> Said | None:
        asker, matter = turn.tx.need(Person, job.asker), say("matter", what=self.what)
        if job.is_errand:
            return errands.delivered(
                turn, job, say("reminder_from", name=asker.name, matter=matter, late=self.lateness)
            )
        own = Remind(when="", what=self.what)
        if not turn.may_hear(job.client, job.basis, job.tool_places):
            return own.when_due(turn, job)
        errand, subject = RemindOthers(what=self.what, lateness=turn.lateness), say("subject_reminder", name=asker.name)
        for person in turn.tx.get_many(Person, set(self.people) - {asker.id}).values():
            if not person.left:
                errands.send(turn, errand, person.email, subject, job.client, made_of=job)
        if asker.id in self.people:
            return own.when_due(turn, job)
        turn.repeat(job)
        return None


async def _others_reminded(reading: Reading, sentence: str) -> tuple[Row | None, bool]:
    """Find whom the sentence asks to remind, if that isn't the asker alone, and tell whether that is clear."""
    language = reading.brief.language
    own, verb = _read(sentence, language), next((e for e in words_of(sentence, language) if e.is_a("asking")), None)
    if own and own.is_for_others and verb:
        rows = await recipients.named_in(reading, sentence)
        row = next((each for each in rows if each.start >= verb.end), None)
        follows = row and row.others and len(sentence[verb.end : row.start].split()) < 2
        return row if follows else await recipients.addressed_in(reading, sentence), True
    if re.search(rf"\b{any_of('me')}|ame\b", sentence):  # Spanish joins "me" to the verb
        return None, True
    row = next(iter(await recipients.named_in(reading, sentence)), None)
    if not (row and row.start):
        return None, True
    # The name stands close to the verb, as in "send Bo a reminder" and "a reminder for Bo".
    between = sentence[min(row.end, verb.end) : max(row.start, verb.start)] if verb else sentence[: row.start]
    # In German, "erinnere an Bo" makes Bo the matter.
    is_close = len(between.split()) in (1, 2) and not any(e.is_a("matter") for e in words_of(between, language))
    is_clear = bool(verb and (row.end <= verb.start or verb.is_a("reminding")))
    return row if is_close else None, is_clear


def _is_put_to_the_worker(sentence: str, language: str) -> bool:
    """Tell "The van is due, so remind me" from "Bo will remind me", whose clause has a subject of its own."""
    own, words = _read(sentence, language), words_of(sentence, language)
    verb = next((at for at, each in enumerate(words) if each.is_a("asking")), 0)
    lead = sentence[: words[verb].start] if words else ""
    before = words_of(re.split(r"[,;:.–—-]", lead)[-1], language)
    is_to_the_worker = re.search(rf"\b(?:{any_of('you')}|{any_of('please')}|{any_of('me')})", lead)
    if own is None or len(before) < 2 or is_to_the_worker or any(each.is_a("and") for each in before):
        return True
    has_a_subject = words[verb].is_a("reminding") and before[-1].is_a("modal")
    return not (has_a_subject or own.matter == sentence)


def _read(sentence: str, language: str) -> Chosen | None:
    with suppress(Unclear):
        return choose(sentence, language)
    return None


def _correction_after(sentence: str, brief: Brief, language: str) -> str | None:
    """Find a later sentence that changes the time, as "Actually, make that Monday" or "Stop after Friday" does."""
    said = said_in(brief.text, brief.worker_name, brief.asker_name)
    for later in said[next((at + 1 for at, each in enumerate(said) if sentence in each), len(said)) :]:
        if re.search(rf"\b{any_of('correcting')}", later) and len(terms(later)) <= SHORT:
            read = _read(later, language)
            if read is None or read.fields:
                return later
    return None


def _adds_to(own: Chosen, other: Chosen | None) -> bool:
    """Tell whether another sentence gives the time: the request has none, or that sentence has little else."""
    return bool(other and other.fields and (not own.fields or own.refers_to_a_day or len(terms(other.matter)) < 2))
