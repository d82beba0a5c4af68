"""Who knows about something, and passing a question on to them."""

from datetime import timedelta
from typing import ClassVar, Self

from pydantic import Field

from journeyman.graph.records.jobs import Job
from journeyman.graph.records.org import EVERYONE, Person
from journeyman.language.messages import day, english, say
from journeyman.mailbox.conversations import conversations
from journeyman.mailbox.feedback import gaps
from journeyman.mailbox.jobs import jobs
from journeyman.memory.results import Expert, citation
from journeyman.org import places
from journeyman.org.access.readers import as_reader
from journeyman.org.people import directory
from journeyman.org.roles import calling
from journeyman.org.workers import worker_state
from journeyman.outcomes import Refused
from journeyman.work.abilities import remembering
from journeyman.work.ability import Ability, Said
from journeyman.work.messages import Brief, FollowUp
from journeyman.work.topics import topic_in
from journeyman.work.turn import Turn

LONGEST_WAIT = timedelta(days=5)
MOST_CLIENTS = 5


class WhoKnows(Ability):
    """Find the colleagues who have written most about a topic."""

    example: ClassVar = english("example_who_knows")

    topic: str = Field(max_length=600)

    @classmethod
    def guessed(cls, brief: Brief, sentence: str) -> Self | None:
        topic = topic_in(sentence, cls) or topic_in(brief.subject, cls)
        return cls(topic=topic[:600]) if topic else None

    def do(self, turn: Turn) -> Said:
        named = turn.client_in(self.topic)
        clients = [named] if named else [None, *sorted(turn.audience.clients)[:MOST_CLIENTS]]
        found = next(filter(None, (_experts(turn, self.topic, client) for client in clients)), [])[:3]
        found = [each for each in found if 3 * each.wrote > found[0].wrote or each in found[:2]]
        if not found:
            return Said(text=say("no_experts"), outcome="empty")
        lines = [
            f"- {each.name} ({each.email}), "
            + say("in_messages" if each.wrote > 1 else "in_one_message", count=each.wrote)
            for each in found
        ]
        basis = tuple(id for each in found for id in each.sources)
        return Said(text=say("experts") + "\n".join(lines), basis=basis)


class FindSomeone(Ability):
    """When memory has no answer, offer to pass the asker's question to the person most likely to know."""

    private: ClassVar = True
    is_tool: ClassVar = False
    in_every_role: ClassVar = True

    question: str = Field(max_length=1000)

    def do(self, turn: Turn) -> Said | None:
        clients = turn.clients_behind(self.question)
        if len(clients) > 1:
            return None
        client = min(clients, default=None)
        experts = {
            directory.person(turn.tx, e.email or "").id: e.sources for e in _experts(turn, self.question, client)
        }
        for id in [
            *self._responsible(turn, client),
            *experts,
            *self._leads(turn),
            worker_state.answering_for(turn.tx, turn.worker).id,
        ]:
            person = turn.tx.need(Person, id)
            if id != turn.asker.id and _may_be_asked(turn, person, client):
                text = say("offer_pass_on", name=person.name, question=self.question)
                offer = PassOn(question=self.question, person=id, client=client).call()
                return Said(text=text, offer=offer, basis=tuple(experts.get(id, ())))
        return None

    def _responsible(self, turn: Turn, client: str | None) -> list[str]:
        """Those whom the worker's role names for the question's topic."""
        tx, closeness = turn.tx, turn.closeness_to_topics("unanswered", self.question)
        rules = [each for each in calling.rules_for(tx, turn.worker, "unanswered", closeness) if each.about]
        return [person.id for rule in rules for person in calling.people_meant(tx, turn.worker, rule.who, client)]

    def _leads(self, turn: Turn) -> list[str]:
        """Of the places that the asker and the worker share."""
        shared = frozenset.intersection(*(reader.places for reader in turn.audience.readers)) - {EVERYONE}
        leads = turn.tx.get_many(Person, places.leads_of(turn.tx, shared))
        return sorted(leads, key=lambda id: leads[id].email)


class PassOn(Ability):
    """Put a question to a colleague, and relay the answer."""

    effect: ClassVar = "acts"
    open_to: ClassVar = "a yes"

    question: str
    person: str
    client: str | None

    def do(self, turn: Turn) -> Said:
        tx, person = turn.tx, turn.tx.need(Person, self.person)
        if not _may_be_asked(turn, person, self.client) or not turn.worker.mailbox:
            raise Refused("cannot-ask", say("cannot_write_to", name=person.name), say("ask_yourself"))
        subject = f"A question from {turn.asker.name}"
        thread = conversations.enter(tx, conversations.start(tx, subject), turn.worker, [person.email])
        conversations.bind(tx, thread, self.client)
        due, title = turn.now + LONGEST_WAIT, say("title_question", name=person.name)
        job = turn.set_job(
            self,
            title,
            due,
            self.client if turn.may_hear(self.client) else None,
            listens_in=thread.id,
            awaits=person.id,
        )
        gaps.passed_on(tx, turn.conversation.id, self.question, person.id)
        jobs.write_to(tx, job, person.email, subject, thread)
        return Said(text=say("asking", name=person.name, day=day(due)), about=job.id)

    def when_due(self, turn: Turn, job: Job) -> Said | None:
        asker, person = turn.tx.need(Person, job.asker), turn.tx.need(Person, self.person)
        if not turn.request.ref:
            return self._question(turn, job, asker)
        turn.finish(job)
        if not turn.may_hear(job.client):
            return Said(text=say("question_dropped"))
        asked = say("you_had_me_ask", name=person.name, question=self.question)
        for source, _ in turn.known.sources(filter(None, [job.answer])).values():
            cited = citation(turn.tx, turn.audience, source, source.body)
            return Said(
                text=say("relayed_answer", asked=asked, answer=source.body), citations=(cited,), carries=job.client
            )
        return Said(text=say("relayed_nothing", asked=asked, email=person.email), carries=job.client)

    def when_answered(self, turn: Turn, job: Job, message: FollowUp) -> Said:
        asker, words = turn.tx.need(Person, job.asker), message.answer
        if not words:
            return Said(text=say("answers_only", email=asker.email))
        clients = turn.clients_behind(self.question)
        may_relay = len(clients) <= 1 and clients <= turn.audience.clients & as_reader(turn.tx, asker).clients
        if not message.knows or asker.left or not may_relay:
            jobs.run(turn.tx, turn.change(job, listens_in=None, due=None), turn.asker.id)
            why = say("may_not_relay", name=asker.name) if message.knows else ""
            return Said(text=say("thanks_no_answer", why=why))
        readers = (turn.asker.email, asker.email)
        note = remembering.keep(turn, self.question, words, min(clients, default=None), readers)
        jobs.run(turn.tx, turn.change(job, listens_in=None, due=None, answer=note.id), turn.asker.id)
        return remembering.with_offer_to_share(turn, note, say("thanks_relaying", name=asker.name), asker)

    def _question(self, turn: Turn, job: Job, asker: Person) -> Said | None:
        if not (turn.may_hear(job.client) and _may_be_asked(turn, turn.asker, self.client)):
            jobs.run(turn.tx, turn.change(job, listens_in=None, due=None), turn.worker.id)
            return None
        then = f"If you know, reply to this message. I'll pass your words on to {asker.name}, and to nobody else."
        if job.client != self.client:
            then = (
                f"It is about a client that {asker.name} or I am not assigned to, so I can pass no answer on. "
                f"If they should have one, write to {asker.email} yourself."
            )
        text = f"{asker.name} asked me this, and I found no answer:\n\n“{self.question}”\n\n{then}"
        return Said(text=text, carries=job.client)


def _experts(turn: Turn, topic: str, client: str | None) -> list[Expert]:
    audience = turn.kept_to(client if turn.may_hear(client) else None)
    return [each for each in turn.memory.experts(audience, topic).people if each.email]


def _may_be_asked(turn: Turn, person: Person, client: str | None) -> bool:
    return not person.left and (client is None or client in as_reader(turn.tx, person).clients)
