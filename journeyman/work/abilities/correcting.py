"""Being told that an answer was wrong, and being given the right one."""

from typing import ClassVar, NamedTuple, Self

from pydantic import Field

from journeyman.graph.records.answers import VerifiedAnswer
from journeyman.graph.records.conversations import QUOTED, Outgoing, Request
from journeyman.graph.records.org import EVERYONE, Place
from journeyman.graph.records.spaces import LINKED_TO
from journeyman.language.messages import day, english, say
from journeyman.language.passages import flat, located
from journeyman.mailbox.conversations import ratings, transcripts
from journeyman.mailbox.feedback import access, answer_notices
from journeyman.memory.knowledge import lessons
from journeyman.memory.verifying import listing, setting
from journeyman.org import places
from journeyman.org.access import materials
from journeyman.org.access.readers import as_reader, reader_at
from journeyman.org.workers import worker_state
from journeyman.outcomes import Refused
from journeyman.policy.authority import Caller
from journeyman.policy.tool_use import may_hear_tools
from journeyman.work.ability import Ability, Said
from journeyman.work.gate import telling
from journeyman.work.messages import Brief
from journeyman.work.turn import Turn


class Mistake(NamedTuple):
    """What a correction is about."""

    question: str
    reply: Outgoing | None = None
    earlier: VerifiedAnswer | None = None
    is_own: bool = False
    """The sender asked it, and so can rate the reply."""


class Wrong(Ability):
    """The sender says that an answer of yours was wrong, or gives the right one. Offer to have it put right."""

    example: ClassVar = english("example_wrong")
    private: ClassVar = True
    takes_the_rest: ClassVar = True
    in_every_role: ClassVar = True

    comment: str = Field(default="", max_length=1000)
    right: str = Field(default="", max_length=4000, description="The right answer in the sender's exact words, if any")

    @classmethod
    def guessed(cls, brief: Brief, sentence: str) -> Self:
        return cls(comment=brief.text[:1000])

    def do(self, turn: Turn) -> Said:
        notice = answer_notices.replied_to(turn.tx, turn.request)
        mistake = _in_the_notice(turn, notice) if notice else _in_this_thread(turn)
        # What was read can't come back as the sender's word, and so without its sources.
        is_theirs = not turn.request.read or located(turn.request.text.casefold(), self.right.casefold().rstrip("."))
        place = _place_for(turn, mistake, self.right) if self.right and is_theirs and mistake.question else None
        if place is None and not mistake.is_own:
            return Said(text=say("no_place_for_answer" if self.right else "give_the_right_answer"), outcome="asked")
        master, reply = worker_state.answering_for(turn.tx, turn.worker), mistake.reply and mistake.reply.id
        if place is None:
            offer = ShowMaster(reply=reply or "", comment=self.comment)
            return Said(text=say("offer_show_master", name=master.name), offer=offer.call())
        question, earlier = mistake.question[:1000], mistake.earlier and mistake.earlier.id
        proposed = SetAnswer(question=question, text=self.right, place=place.id, reply=reply, instead_of=earlier)
        is_lead = turn.asker.id in places.leads_of(turn.tx, [place.id])
        if is_lead or not mistake.is_own:
            text = say(
                "offer_verify" if is_lead else "offer_propose", place=place.name, question=question, answer=self.right
            )
            about = mistake.reply and mistake.reply.request
            return Said(text=text, offer=proposed.call(), about=about, carries=place.client)
        text = say("offer_show_and_propose", name=master.name, place=place.name, question=question, answer=self.right)
        offer = ShowMaster(reply=reply or "", comment=self.comment, proposed=proposed)
        return Said(text=text, offer=offer.call(), carries=place.client)


class SetAnswer(Ability):
    """Make the sender's words a place's verified answer, or propose them to its leads."""

    effect: ClassVar = "acts"
    open_to: ClassVar = "a yes"

    question: str
    text: str
    place: str
    reply: str | None = None
    instead_of: str | None = None

    def do(self, turn: Turn) -> Said:
        answer = setting.give(turn.tx, _sender(turn), setting.NewAnswer(**dict(self)))
        place = turn.tx.need(Place, answer.place)
        if answer.state == "proposed":
            return Said(text=say("answer_proposed", place=place.name), carries=place.client)
        return _verified(turn, answer)


class VerifyAnswer(Ability):
    """Verify an answer that was proposed, or say that a verified one still stands."""

    effect: ClassVar = "acts"
    open_to: ClassVar = "a yes"

    answer: str

    def do(self, turn: Turn) -> Said:
        answer = turn.tx.get(VerifiedAnswer, self.answer)
        if answer is None or not setting.is_open(turn.tx, _sender(turn), answer):
            raise Refused("unknown-answer", say("answer_is_gone"), say("see_the_console"))
        if turn.asker.id not in places.leads_of(turn.tx, [answer.place]):
            return Said(text=say("left_to_a_lead"), outcome="asked")
        return _verified(turn, setting.verify(turn.tx, _sender(turn), self.answer))


class TellAskers(Ability):
    """Send a verified answer to those who were given a wrong one, or none."""

    effect: ClassVar = "acts"
    open_to: ClassVar = "a yes"

    answer: str

    def do(self, turn: Turn) -> Said:
        turn.memory.compare(self.answer)
        told = telling.tell(turn.tx, _sender(turn), self.answer)
        return Said(text=say("telling_askers", count=told) if told else say("nobody_to_tell"))


class ShowMaster(Ability):
    """Rate an answer as bad, which opens it to the worker's review, and propose the right one if it was given."""

    effect: ClassVar = "acts"
    open_to: ClassVar = "a yes"

    reply: str
    comment: str
    proposed: SetAnswer | None = None

    def do(self, turn: Turn) -> Said:
        tx, worker = turn.tx, turn.worker
        ratings.rate(tx, _sender(turn), self.reply, False, self.comment)
        reply, master = tx.need(Outgoing, self.reply), worker_state.answering_for(tx, worker)
        for cited in reply.citations[:1] * turn.may_hear(reply.client, reply.sources):
            lesson = f"An answer that quoted this was called wrong: “{cited.quote}”"
            lessons.learn(tx, Caller("worker", worker.id, ""), lesson, [cited.id], turn.request.id)
        reader = as_reader(tx, master)
        sees = materials.sees_all(tx, reader, reply.sources) and may_hear_tools([reader], reply.tool_places)
        # It says no more, since whether they can read it may depend on a client that the asker doesn't know of.
        told = say(
            "told_master" if sees and reply.client in {None, *reader.clients} else "told_master_walled",
            name=master.name,
        )
        if self.proposed is None:
            return Said(text=told)
        said = self.proposed.do(turn)
        return said.model_copy(update={"text": f"{told} {said.text}"})


def _verified(turn: Turn, answer: VerifiedAnswer) -> Said:
    place = turn.tx.need(Place, answer.place)
    client = place.client if turn.may_hear(place.client) else None
    name = place.name if client == place.client else say("your_place")
    text = say("answer_verified", place=name, day=day(answer.check_on or turn.now))
    if answer.compared and not answer.owed:
        return Said(text=text, carries=client)
    offer = TellAskers(answer=answer.id).call()
    return Said(text=f"{text}\n\n{say('offer_tell_askers')}", offer=offer, carries=client, outcome="done")


def _sender(turn: Turn) -> Caller:
    return Caller("person", turn.asker.id, "", person=turn.asker.id)


def _in_this_thread(turn: Turn) -> Mistake:
    """Find the worker's last answer here, passing over what it has said since about a complaint."""
    tx, reader = turn.tx, as_reader(turn.tx, turn.asker)
    said = tx.find(Outgoing, conversation=turn.conversation.id, worker=turn.worker.id, order="-made", limit=20)
    said = [each for each in said if each.request != turn.request.id and each.state not in ("withheld", "awaiting")]
    asked = tx.get_many(Request, (each.request or "" for each in said))
    answers = [each for each in said if each.request and asked[each.request].questions]
    named = [each for each in answers if turn.request.parents[-1:] == (each.ref,)]
    for reply in [*named, *answers, *said][:1]:
        if transcripts.was_asked_by(tx, reader, reply):
            return _of_reply(turn, reply)._replace(is_own=True)
        if access.may_read_reply(tx, reader, reply):
            return _of_reply(turn, reply)
        # A colleague who was brought in later may correct it, where their mail shows that they have the question.
        quoted = flat(" ".join(each.text for each in turn.request.enclosed if each.name == QUOTED)).casefold()
        if (question := _of_reply(turn, reply).question) and question.casefold().rstrip("?.") in quoted:
            return Mistake(question)
    raise Refused("no-answer-here", say("no_answer_here"), say("wrong_in_its_thread"))


def _in_the_notice(turn: Turn, notice: Outgoing) -> Mistake:
    tx, id = turn.tx, notice.shows or ""
    if (reply := tx.get(Outgoing, id)) and access.may_read_reply(tx, as_reader(tx, turn.asker), reply):
        return _of_reply(turn, reply)
    if (answer := tx.get(VerifiedAnswer, id)) and setting.is_open(tx, _sender(turn), answer):
        return Mistake(listing.view(tx, _sender(turn), answer).question, earlier=answer)
    raise Refused("unknown-answer", say("answer_is_gone"), say("see_the_console"))


def _of_reply(turn: Turn, reply: Outgoing) -> Mistake:
    """Of several questions, it takes the one that the correction is nearest to in meaning."""
    asked = [each.text for each in turn.tx.need(Request, reply.request or "").questions]
    if len(asked) > 1:
        nearness = turn.memory.closeness(turn.request.text[:1000], asked)
        asked = [asked[nearness.index(max(nearness))]]
    return Mistake(flat(next(iter(asked), "")), reply)


def _place_for(turn: Turn, mistake: Mistake, right: str) -> Place | None:
    """Choose whose answer it is: the place of the wrong source, or else one that the sender leads or is in."""
    tx, reply, own = turn.tx, mistake.reply, as_reader(turn.tx, turn.asker)
    clients = turn.clients_behind(mistake.question, right) | set(filter(None, [reply and reply.client]))
    if mistake.earlier:
        wanted = {mistake.earlier.place}
    else:
        cited = [each.space for each in reply.citations[:1]] if reply and reply.outcome == "answered" else []
        wanted = {link.end for link in tx.neighbours(cited, LINKED_TO)} & own.places
    shared = own.places & as_reader(tx, turn.worker).places
    first = tx.get(Request, (reply and reply.request) or "")
    theirs = reader_at(tx, first.sender).places if first else own.places
    open_to_it = [
        place
        for place in tx.get_many(Place, wanted if mistake.earlier else wanted | shared).values()
        if {place.client} - {None} == clients or (mistake.earlier and clients <= {place.client})
        if turn.may_hear(place.client) and places.leads_of(tx, [place.id])
    ]

    def rank(place: Place) -> tuple[bool, ...]:
        is_led = turn.asker.id in places.leads_of(tx, [place.id])
        return place.id in wanted, place.id in theirs, is_led, place.id == EVERYONE, place.kind == "team"

    return max(sorted(open_to_it, key=lambda place: place.name), key=rank, default=None)
