"""Having another worker, or a task bot, do part of a request. The audience and the wall go along."""

from datetime import timedelta
from typing import ClassVar

from pydantic import Field

from journeyman import clock
from journeyman.graph.records.conversations import Request
from journeyman.graph.records.workers import Worker
from journeyman.language.messages import english, say
from journeyman.mailbox.inbound import holds
from journeyman.org.access import client_names
from journeyman.org.access.readers import as_reader
from journeyman.org.audit import audit
from journeyman.org.workers import bots, worker_state, workers
from journeyman.outcomes import Refused
from journeyman.policy.authority import Caller
from journeyman.policy.delegating import DELEGATING, Delegation
from journeyman.policy.verdict import enforce, verdict
from journeyman.work.ability import Ability, Said
from journeyman.work.gate import requests, steps
from journeyman.work.turn import Turn

LONGEST_WAIT = timedelta(minutes=10)


class AskWorker(Ability):
    """Put a question to another worker, which has its own purpose, instructions and tools."""

    phrase: ClassVar = r"ask (?P<worker>[^\W_][\w.'-]*)[:,]? (?:about |to tell me )?(?P<question>.+)"
    example: ClassVar = english("example_ask_worker")
    effect: ClassVar = "delegates"

    worker: str = Field(max_length=120, description="Its name")
    question: str = Field(min_length=1, max_length=1000)

    def do(self, turn: Turn) -> Said | None:
        other = workers.lookup(turn.tx, self.worker)
        if other is None:
            return None
        id, name = _child(turn, self), workers.display_name(other)
        if turn.tx.get(Request, id):
            return _outcome(turn, id, say("i_asked", name=name))
        client, clients = turn.client_in(self.question), client_names.clients_in(turn.tx, self.question)
        clients |= set(filter(None, [client]))
        if worker_state.state_of(turn.tx, other) != "active" or not clients <= as_reader(turn.tx, other).clients:
            raise Refused("cannot-ask", say("cannot_take_part", name=name), say("ask_me_instead"))
        return _hand_over(turn, id, other, self.question, client, [turn.worker.id])


class LaunchBot(Ability):
    """Have a task bot look into one part of the request, within some of your places."""

    effect: ClassVar = "delegates"

    task: str = Field(min_length=1, max_length=1000)
    places: list[str] = Field(default=[], max_length=20, description="Their names. Empty for all of yours")

    def do(self, turn: Turn) -> Said:
        id = _child(turn, self)
        if turn.tx.get(Request, id):
            return _outcome(turn, id, say("bot_looked"))
        named = [turn.place(name) for name in self.places]
        if None in named:
            raise Refused("beyond-reach", say("not_all_in_places"), say("name_other_places"))
        places = [place.id for place in named if place] or None
        errand = bots.BotTask(task="Part of a request", places=places, minutes=LONGEST_WAIT.seconds // 60)
        bot = bots.launch(turn.tx, Caller("worker", turn.worker.id, "", worker=turn.worker.id), errand)
        return _hand_over(turn, id, turn.worker, self.task, turn.client_in(self.task), [bot.id])


def _child(turn: Turn, ability: Ability) -> str:
    return f"rq_{steps.id_for(turn.request, ability.call().model_dump())}"


def _hand_over(turn: Turn, id: str, to: Worker, words: str, client: str | None, along: list[str]) -> Said:
    tx, parent = turn.tx, turn.request
    root = parent.root or parent.id
    circle = along == [turn.worker.id] and to.id in (*parent.along, turn.worker.id)
    enforce(verdict(DELEGATING, Delegation(len(parent.along), tx.count(Request, root=root), circle)))
    kept = {"ref", "sender", "verified", "venue", "conversation", "copied", "may_instruct", "offset", "read"}
    kept |= {"tool_places", "dry_run"}
    child = Request(
        **parent.model_dump(include=kept),
        id=id,
        worker=to.id,
        state="waiting",
        due=clock.real_now(),
        received=clock.real_now(),
        stored=clock.now(),
        text=words,
        parent=parent.id,
        root=root,
        along=(*parent.along, *along),
        carries=client,
        has_read=True,
    )
    tx.put(child)
    audit.record(tx, turn.worker.id, "request.delegate", id, to=to.id)
    requests.put_aside(tx, parent, LONGEST_WAIT)
    return Said(text="", pending=True)


def _outcome(turn: Turn, id: str, lead: str) -> Said:
    child = turn.tx.need(Request, id)
    if child.state == "waiting" and (left := child.received + LONGEST_WAIT - clock.real_now()) > timedelta():
        requests.put_aside(turn.tx, turn.request, left)
        return Said(text="", pending=True)
    holds.drop(turn.tx, [child] * (child.state == "waiting"), "too-late")
    kept = steps.recall(turn.tx, steps.id_for(child, "outcome"))
    said = Said.model_validate_json(kept) if kept else None
    if not (said and turn.may_hear(said.carries, said.sources, said.tool_places)):
        return Said(text=say("delegate_silent", lead=lead))
    return said.model_copy(update={"text": say("delegate_says", lead=lead, text=said.text)})
