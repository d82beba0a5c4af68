"""Passing a message to colleagues in the asker's name, and asking several of them one question."""

import re
from datetime import datetime, timedelta
from itertools import takewhile
from typing import ClassVar

from pydantic import Field

from journeyman.graph.records.jobs import OPEN, Job
from journeyman.graph.records.org import Person
from journeyman.graph.records.spaces import Space
from journeyman.language.locale_files import any_of
from journeyman.language.messages import day_and_time, english, say
from journeyman.language.names import Row
from journeyman.language.passages import flat
from journeyman.language.questions import said_in
from journeyman.language.recurrence import Schedule
from journeyman.language.terms import terms
from journeyman.language.times.schedule import END_OF_DAY, schedule_in
from journeyman.mailbox.conversations import conversations
from journeyman.mailbox.jobs import jobs
from journeyman.memory.pipeline import teaching
from journeyman.memory.results import citation
from journeyman.org.people import directory
from journeyman.work import errands, recipients
from journeyman.work.ability import Ability, Reading, Said, Understood
from journeyman.work.messages import FollowUp
from journeyman.work.turn import Turn

LONGEST = 2000
USUAL_WAIT = timedelta(days=3)


class PassMessage(Ability):
    """Send colleagues a message now, in the asker's name."""

    example: ClassVar = english("example_pass")
    effect: ClassVar = "acts"
    otherwise: ClassVar = "order"

    who: list[str] = Field(min_length=1, max_length=25, description=recipients.WHO)
    text: str = Field(min_length=1, max_length=LONGEST, description="The asker's own words")

    @classmethod
    async def worked_out(cls, reading: Reading, sentence: str) -> Understood:
        row = await recipients.addressed_in(reading, sentence)
        text, is_whole = _words_for(reading, sentence, row) if row else ("", False)
        return Understood(cls(who=row.others[:25], text=text) if row and text else None, is_whole)

    def proposal(self) -> str:
        return say("propose_pass", names=errands.joined(self.who), text=self.text)

    def do(self, turn: Turn) -> Said:
        to = recipients.look_up(turn, self.who)
        client = errands.client_for(turn, to, self.text)
        for email in to:
            errands.send(turn, self, email, say("subject_message", name=turn.asker.name), client, made_of=turn.request)
        return Said(text=say("passing_on", names=errands.joined(to.values()), text=self.text), carries=client)

    def when_due(self, turn: Turn, job: Job) -> Said | None:
        asker = turn.tx.need(Person, job.asker)
        return errands.delivered(turn, job, say("passed_on", name=asker.name, text=self.text, email=asker.email))


class AskPeople(Ability):
    """Put one question to one or more colleagues, each alone, and bring the asker their answers together."""

    example: ClassVar = english("example_ask_people")
    effect: ClassVar = "acts"
    otherwise: ClassVar = "order"

    who: list[str] = Field(min_length=1, max_length=25, description=recipients.WHO)
    question: str = Field(min_length=1, max_length=LONGEST)
    by: str = Field(default="", max_length=600, description="When the answers are wanted, in words")

    @classmethod
    async def worked_out(cls, reading: Reading, sentence: str) -> Understood:
        if (row := await recipients.addressed_in(reading, sentence)) is None:
            return Understood(None)
        # A day in the question is its matter. One that follows a wish for the answers says when they are wanted.
        back = re.search(rf"(?:,| {any_of('and')})+ (?:\w+ ){{0,3}}{any_of('answers')}.*", sentence[row.end :])
        later = [each for each in _after(reading, sentence) if re.search(rf"\b{any_of('answers')}", each)]
        asked = sentence.removesuffix(back[0]) if back else sentence
        question, is_whole = _words_for(reading, asked, row, later, sentence)
        by = next(iter(later), back[0] if back else "")[:600]
        return Understood(cls(who=row.others[:25], question=question, by=by) if question else None, is_whole)

    def proposal(self) -> str:
        return say("propose_ask", names=errands.joined(self.who), text=self.question)

    def time_meant(self, written: datetime) -> Schedule | None:
        return schedule_in(self.by, written, usual=END_OF_DAY) if self.by else None

    def do(self, turn: Turn) -> Said:
        to = recipients.look_up(turn, self.who)
        client, names = errands.client_for(turn, to, self.question), errands.joined(to.values())
        due = (
            turn.time_meant.due if turn.time_meant else datetime.combine(turn.now + USUAL_WAIT, END_OF_DAY, turn.zone)
        ).astimezone(turn.zone)
        job = turn.set_job(self, say("title_question", name=names), due, client)
        errand, subject = (
            PutQuestion(question=self.question, by=day_and_time(due)),
            say("subject_question", name=turn.asker.name),
        )
        for email in to:
            awaits = directory.person(turn.tx, email).id
            errands.send(turn, errand, email, subject, client, made_of=job, awaits=awaits, part_of=job.id)
        text = say("asking_people", names=names, text=self.question, when=day_and_time(due))
        return Said(text=text, carries=client, about=job.id)

    def when_due(self, turn: Turn, job: Job) -> Said:
        tx, parts = turn.tx, jobs.parts_of(turn.tx, job)
        for part in (each for each in parts if each.state in OPEN):
            jobs.end(tx, part, "done", turn.worker.id, turn.request.id)
        turn.finish(job)
        if not turn.may_hear(job.client, job.basis, job.tool_places):
            return Said(text=say("question_dropped"))
        answers, lines, cited = turn.known.sources(filter(None, (each.answer for each in parts))), [], []
        for name, answer in sorted((tx.need(Person, each.awaits or "").name, each.answer or "") for each in parts):
            if answer in answers:
                source = answers[answer][0]
                cited.append(citation(tx, turn.audience, source, source.body))
            words = f"“{flat(cited[-1].quote)}” [{len(cited)}]" if answer in answers else say("no_answer_from")
            lines.append(f"- {name}: {words}")
        text = "\n\n".join([say("answers_to", text=self.question), "\n".join(lines)])
        return Said(text=text, citations=tuple(cited), basis=job.basis, carries=job.client, tool_places=job.tool_places)


class PutQuestion(Ability):
    """The errand that puts the question to one person, and waits for their answer."""

    open_to: ClassVar = "a yes"

    question: str
    by: str

    def when_due(self, turn: Turn, job: Job) -> Said | None:
        name = turn.tx.need(Person, job.asker).name
        return errands.delivered(
            turn, job, say("question_put", name=name, text=self.question, when=self.by), about=job.id
        )

    def when_answered(self, turn: Turn, job: Job, message: FollowUp) -> Said:
        tx, asker = turn.tx, turn.tx.need(Person, job.asker)
        words = (message.answer or turn.request.text).strip()[:LONGEST]
        # The answers come back in one message, so none may bring another client into it.
        may_relay = bool(words) and turn.clients_behind(words) <= {job.client} and turn.may_hear(job.client)
        note = None
        if may_relay and not asker.left:
            conversations.bind(tx, apart := conversations.start(tx, ""), job.client)
            readers = [turn.asker.email, asker.email]
            space = tx.need(Space, conversations.enter(tx, apart, turn.worker, readers).space)
            question = "" if job.basis or job.tool_places else self.question[:200]
            note = teaching.keep(
                tx, space, turn.asker, [*readers, turn.worker.email], question, words, turn.request.id, job.id
            )
        turn.change(job, state="done", listens_in=None, answer=note and note.id)
        whole = tx.need(Job, job.part_of or "")
        if whole.state == "waiting" and not any(each.state in OPEN for each in jobs.parts_of(tx, whole)):
            jobs.run(tx, whole.but(due=None), turn.asker.id)
        return Said(
            text=say("thanks_relaying", name=asker.name)
            if note
            else say("thanks_no_answer", why=say("may_not_relay", name=asker.name))
        )


def _words_for(
    reading: Reading, sentence: str, row: Row, used: list[str] | None = None, whole: str = ""
) -> tuple[str, bool]:
    """Give the words that are to be passed on, and tell whether it is clear where they end."""
    rest = sentence[row.end :]
    after = [each for each in _after(reading, whole or sentence) if each not in (used or ())]
    quoted = re.search(r'["“„«]\s*(.{3,}?)\s*["”“»]', " ".join([rest, *after]))
    if quoted and not terms(rest[: quoted.start()])[1:]:
        return quoted[1][:LONGEST], True
    if (colon := re.search(r":(?: |$)", rest)) and len(terms(rest[: colon.start()])) < 4:
        return " ".join([rest[colon.end() :], *after]).strip()[:LONGEST], True
    if not terms(re.sub(rf"\b(?:{any_of('telling')}|{any_of('please')})", "", rest)):  # "Please pass this on to Bo."
        before = [each for each in _said(reading) if each not in after and sentence not in each]
        return " ".join(after or before)[:LONGEST], bool(after)
    # German puts the verb of such a clause last, so it can't stand alone.
    clause = re.match(rf"(?: know)?,? (?:de )?{any_of('that')} | know,? (?!{any_of('about')})", rest)
    words = rest[clause.end() :] if clause and reading.brief.language != "de" else sentence
    words = words if words == sentence else re.sub(r"\?$", ".", words)  # which belongs to "Could you …"
    return " ".join([words[:1].upper() + words[1:], *after])[:LONGEST], not after


def _said(reading: Reading) -> list[str]:
    return said_in(reading.brief.text, reading.brief.worker_name, reading.brief.asker_name)


def _after(reading: Reading, sentence: str) -> list[str]:
    """List the sentences that follow this one, up to the next request."""
    said = _said(reading)
    following = said[next((at + 1 for at, each in enumerate(said) if sentence in each), len(said)) :]
    return list(takewhile(lambda each: not any(other in each for other in reading.requests), following))
