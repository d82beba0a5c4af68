"""Getting a person, and what that person can then say about the thread."""

from typing import ClassVar, Self

from pydantic import Field

from journeyman import clock
from journeyman.graph.records.hand_overs import HandOver, HandOverAct
from journeyman.graph.records.org import Person
from journeyman.language.messages import day_and_time, english, say
from journeyman.mailbox.hand_overs import hand_overs, tending
from journeyman.outcomes import Refused
from journeyman.work import looking_up
from journeyman.work.ability import Ability, Said
from journeyman.work.turn import Turn

MOST_LINES = 20


class GetAPerson(Ability):
    """Hand the thread over to a person: when the sender wants one, or an outsider needs what you can't do."""

    example: ClassVar = english("example_person")
    effect: ClassVar = "acts"
    open_to: ClassVar = "anyone"
    in_every_role: ClassVar = True

    def proposal(self) -> str:
        return say("propose_person")

    def offered(self) -> Said:
        return super().offered().model_copy(update={"hands_over": "person"})

    def do(self, turn: Turn) -> Said:
        tx, request = turn.tx, turn.request
        if hand_overs.is_outsiders(tx, request):  # the gate does it as the drafts come in, in words of its own
            return Said(text="", hands_over="person")
        closeness = turn.closeness_to_topics("person", f"{request.subject}\n{request.text}")
        owner = tx.need(Person, hand_overs.hand_over(tx, turn.worker, request, "person", closeness).owner)
        return Said(text=say("asked_person", name=owner.name, email=owner.email))


class HandedOver(Ability):
    """List the threads that you have handed over to people, with their owners and due times."""

    example: ClassVar = english("example_handed_over")
    private: ClassVar = True
    in_every_role: ClassVar = True
    may_be_scheduled: ClassVar = True

    def do(self, turn: Turn) -> Said:
        found = [each for each in tending.known_to(turn.tx, turn.asker) if each.worker == turn.worker.id]
        if turn.request.scheduled:
            found = [each for each in found if each.due]
        if not found:
            return Said(text=say("no_hand_overs"), outcome="empty" if turn.request.scheduled else "answered")
        lines, more = "\n".join(f"- {_line(turn, each)}" for each in found[:MOST_LINES]), len(found[MOST_LINES:])
        return Said(
            text="\n\n".join([say("hand_overs"), lines, *[say("more", count=more)] * bool(more), say("hand_overs_how")])
        )


class TendHandOver(Ability):
    """For a thread that was handed over: note that the asker takes it, closes it, hands it back or passes it on."""

    phrase: ClassVar = r"(?P<act>take|close|hand[ -]back) \[?(?P<code>[0-9a-f]{6})\]?"
    effect: ClassVar = "acts"
    in_every_role: ClassVar = True

    act: HandOverAct
    code: str = Field(default="", max_length=40, description="Empty for the thread that the message is in")
    to: str = Field(default="", max_length=600, description="The colleague whom it is passed on to")

    @classmethod
    def heard(cls, sentence: str, rest: str) -> Self | None:
        return super().heard(sentence.lower().replace("hand back", "hand-back"), rest)

    def proposal(self) -> str:
        return say(f"propose_{self.act.replace('-', '_')}", name=self.to)

    def do(self, turn: Turn) -> Said:
        tx, asker = turn.tx, turn.asker
        found = tending.named(tx, asker, self.code) if self.code else hand_overs.concerning(tx, turn.request)
        if found is None:
            raise Refused("unknown-hand-over", say("which_hand_over"), say("see_hand_overs"))
        after = tending.carry_out(tx, asker, found, self.act, self._receiver(turn) if self.act == "pass-on" else None)
        return Said(text=tending.in_words(after.state, after.code, tx.need(Person, after.owner).name))

    def _receiver(self, turn: Turn) -> Person:
        named = [each for each in looking_up.named_in(turn.tx, self.to) if each.id != turn.asker.id]
        if len(named) != 1:
            raise Refused("unknown-person", say("pass_to_whom"), say("name_one_colleague"))
        return named[0]


def _line(turn: Turn, found: HandOver) -> str:
    """A list may cover several clients, so it holds none of their names or words."""
    state = say("hand_over_answered")
    if found.due:
        when = day_and_time(found.due.astimezone(turn.zone))
        state = say("hand_over_late", when=when) if found.due <= clock.now() else say("due", day=when)
    owner = turn.tx.need(Person, found.owner).name
    return say("hand_over_line", code=found.code, matter=say(f"matter_{found.matter}"), name=owner, state=state)
