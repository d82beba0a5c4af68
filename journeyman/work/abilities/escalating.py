"""When an asker says that an answer was wrong."""

from typing import ClassVar, Self

from pydantic import Field

from journeyman.graph.records.conversations import Outgoing, Request
from journeyman.language.messages import english, say
from journeyman.mailbox.conversations import ratings
from journeyman.mailbox.outbound import notices
from journeyman.memory.knowledge import lessons
from journeyman.org.access import materials
from journeyman.org.access.readers import as_reader, reader_at
from journeyman.org.workers import worker_state
from journeyman.org.workers.workers import display_name
from journeyman.outcomes import Refused
from journeyman.policy.authority import Caller
from journeyman.policy.tool_use import may_hear_tools
from journeyman.work.ability import Ability, Said
from journeyman.work.messages import Brief
from journeyman.work.turn import Turn


class Wrong(Ability):
    """The asker says that your last answer here was wrong. Offer to show it to your master."""

    example: ClassVar = english("example_wrong")
    private: ClassVar = True
    takes_the_rest: ClassVar = True
    in_every_role: ClassVar = True

    comment: str = Field(default="", max_length=1000)

    @classmethod
    def guessed(cls, brief: Brief, sentence: str) -> Self:
        return cls(comment=brief.text[:1000])

    def do(self, turn: Turn) -> Said:
        reply, master = turn.last_word, worker_state.answering_for(turn.tx, turn.worker)
        if reply is None or reader_at(turn.tx, turn.tx.need(Request, reply.request or "").sender).id != turn.asker.id:
            raise Refused("no-answer-here", say("no_answer_here"), say("wrong_in_its_thread"))
        text = say("offer_show_master", name=master.name)
        return Said(text=text, offer=ShowMaster(reply=reply.id, comment=self.comment).call())


class ShowMaster(Ability):
    """Rate an answer as bad, which opens it to the worker's review."""

    effect: ClassVar = "acts"
    open_to: ClassVar = "a yes"

    reply: str
    comment: str

    def do(self, turn: Turn) -> Said:
        tx, worker, name = turn.tx, turn.worker, display_name(turn.worker)
        ratings.rate(tx, Caller("person", turn.asker.id, "", person=turn.asker.id), self.reply, False, self.comment)
        reply, master = tx.need(Outgoing, self.reply), worker_state.answering_for(tx, worker)
        for cited in reply.citations[:1] * turn.may_hear(reply.client, reply.sources):
            lesson = f"An answer that quoted this was called wrong: “{cited.quote}”"
            lessons.learn(tx, Caller("worker", worker.id, ""), lesson, [cited.id], turn.request.id)
        text = f"{turn.asker.name} says that one of {name}'s answers was wrong. It comes first in {name}'s review."
        subject, page = f"An answer of {name}'s was called wrong", f"/workers/{worker.id}/review"
        notices.tell(tx, ("wrong", reply.id), worker, [master.id], subject, text, page=page)
        reader = as_reader(tx, master)
        sees = materials.sees_all(tx, reader, reply.sources) and may_hear_tools([reader], reply.tool_places)
        if sees and reply.client in {None, *reader.clients}:
            # It says no more, since whether they can read it may depend on a client that the asker doesn't know of.
            return Said(text=say("told_master", name=master.name))
        return Said(text=say("told_master_walled", name=master.name))
