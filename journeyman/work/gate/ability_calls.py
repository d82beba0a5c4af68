"""The gate's part in an ability: who may use it, doing it once, and recording what has been read."""

from collections.abc import Iterable
from dataclasses import replace

from journeyman.graph.records.conversations import Call, Request
from journeyman.graph.records.jobs import Job
from journeyman.graph.records.leases import Lease
from journeyman.graph.records.memory import Source
from journeyman.graph.records.org import Person
from journeyman.graph.records.workers import Worker
from journeyman.graph.store import Transaction
from journeyman.language.messages import say
from journeyman.mailbox.conversations import conversations
from journeyman.mailbox.jobs import jobs
from journeyman.org.access import materials
from journeyman.org.access.readers import reader_at
from journeyman.org.audit import audit
from journeyman.org.budget import ledger
from journeyman.org.roles import roles
from journeyman.org.workers import leases
from journeyman.outcomes import Refused
from journeyman.policy.authority import Caller
from journeyman.policy.instructing import USING, Use, needs_a_yes, within_its_role
from journeyman.policy.verdict import enforce, verdict
from journeyman.work.ability import Ability, Said, abilities_of, ability_for
from journeyman.work.gate import offers, requests, steps
from journeyman.work.gate.briefs import brief_for
from journeyman.work.gate.memory_reads import MemoryReads
from journeyman.work.messages import AbilityUse, Brief, FollowUp
from journeyman.work.turn import Turn


def claim(tx: Transaction, caller: Caller) -> Brief | None:
    if (lease := requests.claim(tx, caller)) is None:
        return None
    turn = turn_for(tx, caller, lease, alone=False)
    request, offered = turn.request, offers.open_to(tx, turn.request)
    carries_on = request.job or steps.recall(tx, steps.id_for(request, "answer")) or _awaiting(tx, request)
    return brief_for(turn, carries_on=bool(carries_on), offer=offered.offer if offered else None)


def look(tx: Transaction, caller: Caller, lease: Lease, usage: AbilityUse, memory: MemoryReads) -> Said | None:
    """Run an ability that only reads."""
    ability = ability_for(usage.call)
    if usage.by_model and (shown := _shown_before(turn_for(tx, caller, lease, alone=False), usage.call)):
        return shown
    alone = ability.private or (usage.room == "asker" and not usage.by_model)
    turn = replace(turn_for(tx, caller, lease, alone=alone), memory=memory, time_meant=usage.time_meant)
    enforce(verdict(USING, use_of(tx, type(ability), turn.request)))
    said = _with_client(tx, ability.do(turn))
    return _private(said) if ability.private else said


def _shown_before(turn: Turn, call: Call) -> Said | None:
    """Return what a model saw before a restart or a wait, if all may still see it. So its prompts stay the same."""
    kept = steps.recall(turn.tx, steps.id_for(turn.request, "look", call.model_dump()))
    said = Said.model_validate_json(kept) if kept else None
    return said if said and turn.may_hear(said.carries, said.sources) else None


def note_shown(tx: Transaction, caller: Caller, lease: Lease, call: Call, said: Said) -> None:
    note_read(tx, caller, lease, said.sources, said.carries)
    ability, request = ability_for(call), tx.need(Request, lease.work)
    if ability.effect == "looks" and ability.may_be_stored:
        steps.record(tx, steps.id_for(request, "look", call.model_dump()), request, "look", said.model_dump_json())


def act(tx: Transaction, caller: Caller, lease: Lease, usage: AbilityUse, memory: MemoryReads) -> Said | None:
    """Run an ability that changes something, or that hands work on."""
    ability = ability_for(usage.call)
    turn = turn_for(tx, caller, lease, alone=ability.effect == "acts")
    turn = replace(turn, memory=memory, time_meant=usage.time_meant)
    if usage.client and turn.audience.bound_to is None:
        turn.audience = turn.kept_to(usage.client)
    use = use_of(tx, type(ability), turn.request)
    enforce(verdict(USING, use))
    if ability.effect == "delegates":
        if (said := ability.do(turn)) and said.tool_places:
            note_tools(tx, turn.request.id, said.tool_places)
        return _with_client(tx, said)
    if turn.request.dry_run:
        return Said(text=say("dry_run", proposal=ability.proposal()), private=True, outcome="done")
    step = steps.id_for(turn.request, ability.call().model_dump())
    if usage.by_model and needs_a_yes(use) and steps.recall(tx, step) is None:
        return ability.offered().model_copy(update={"basis": turn.request.read, "carries": turn.request.carries})
    return _once(turn, step, ability)


def follow_up(tx: Transaction, caller: Caller, lease: Lease, message: FollowUp, memory: MemoryReads) -> Said | None:
    """Carry earlier work on: a job's run, an awaited answer, or a yes or no to an offer."""
    turn = replace(turn_for(tx, caller, lease, alone=False), memory=memory)
    if turn.request.scheduled:
        return _with_client(tx, _scheduled(turn, ability_for(turn.request.scheduled)))
    if job := tx.get(Job, turn.request.job or ""):
        if job.state in ("cancelled", "failed"):
            return None
        if tx.need(Person, job.asker).left:  # since the run was made, which may be a long pause ago
            turn.change(job, state="cancelled", due=None, listens_in=None)
            return None
        if (said := ability_for(job.call).when_due(turn, job)) and said.tool_places:
            note_tools(tx, turn.request.id, said.tool_places)
        return _done(said)
    turn = replace(turn_for(tx, caller, lease, alone=True), memory=memory, time_meant=message.time_meant)
    if (kept := steps.recall(tx, step := steps.id_for(turn.request, "answer"))) is not None:
        return Said.model_validate_json(kept) if kept else None
    if job := _awaiting(tx, turn.request):
        said = (
            ability_for(job.call)
            .when_answered(turn, job, message)
            .model_copy(update={"private": True, "outcome": "done"})
        )
        steps.record(tx, step, turn.request, "answer", said.model_dump_json())
        return said
    offered = offers.open_to(tx, turn.request)
    if offered and offered.conversation not in (None, turn.request.conversation):
        offers.move_to(tx, turn.request, offered)
        turn = replace(turn_for(tx, caller, lease, alone=True), memory=memory, time_meant=message.time_meant)
    if offered is None or offered.offer is None or not message.agrees:
        return Said(text=say("wont"), private=True, outcome="done")
    if not turn.may_hear(offered.client, offered.sources, offered.tool_places):
        raise Refused("everyone-may-see", say("no_longer"), say("ask_again"))
    if offered.tool_places:  # the confirmation repeats the offer's words
        note_tools(tx, turn.request.id, offered.tool_places)
    turn.request = turn.request.but(read=offered.sources, carries=offered.client, tool_places=offered.tool_places)
    turn.audience = turn.kept_to(offered.client) if offered.client else turn.audience
    turn.offered_for = tx.get(Request, offered.request or "")
    ability = ability_for(offered.offer)
    enforce(within_its_role(use_of(tx, type(ability), turn.request)))
    return _once(turn, steps.id_for(turn.request, offered.id), ability)


def charge(tx: Transaction, caller: Caller, lease: Lease, call: Call) -> Refused | None:
    """Count a model's tool call toward the day's limit, once, however often a restart goes over it."""
    request = requests.claimed(tx, caller, lease)[1]
    step = steps.id_for(request, "charge", call.model_dump())
    if steps.recall(tx, step) is not None:
        return None
    if refusal := ledger.reserve(tx, caller.id, step, request.carries, 1):
        return refusal
    ledger.settle(tx, step, 1)
    steps.record(tx, step, request, "charge", "")
    audit.record(tx, caller.id, "tool.call", request.id, tool=call.ability[:60])
    return None


def note_read(tx: Transaction, caller: Caller, lease: Lease, sources: Iterable[str], client: str | None) -> None:
    """Record what a model has read. All that it writes then counts as made from that, and keeps to that client."""
    request = requests.claimed(tx, caller, lease)[1]
    read = sorted({*request.read, *sources})
    facts = materials.of_sources(tx, tx.get_many(Source, read).values()).values()
    clients = {request.carries, client, *(each for material in facts for each in material.clients)} - {None}
    if len(clients) > 1:
        raise Refused("client-wall", say("two_clients"), say("ask_about_each"))
    tx.put(leases.renewed(request).but(read=read, carries=next(iter(clients), None), has_read=True))


def note_tools(tx: Transaction, id: str, places: Iterable[tuple[str, ...]]) -> None:
    """Record that a request's replies hold the results of tools that were granted for these places."""
    request = tx.need(Request, id)
    tx.put(request.but(tool_places=sorted({*request.tool_places, *places}), has_read=True))


def use_of(tx: Transaction, ability: type[Ability], request: Request) -> Use:
    own = abilities_of(roles.of(tx, tx.need(Worker, request.worker)))
    return Use(
        open_to=ability.open_to,
        acts=ability.effect == "acts" or ability.private,
        may_instruct=request.may_instruct,
        delegated=request.parent is not None,
        has_read=request.has_read,
        in_role=own is None or ability.name() in own,
    )


def _scheduled(turn: Turn, ability: Ability) -> Said | None:
    """Run what a role's schedule sends. Nobody asked for it, so it says nothing where it has nothing to tell."""
    if not all(reader.is_colleague for reader in turn.audience.readers):
        return None
    try:
        said = ability.do(turn)
    except Refused as refusal:  # such as a place that its reader isn't in
        audit.record(turn.tx, turn.worker.id, "refusal", turn.request.id, rule=refusal.rule)
        return None
    return said if said and said.outcome != "empty" else None


def _once(turn: Turn, step: str, ability: Ability) -> Said | None:
    """Carry out an ability once. The act and its record are one transaction, so no restart can come between them."""
    if (kept := steps.recall(turn.tx, step)) is not None:
        return Said.model_validate_json(kept) if kept else None
    said = _done(_private(ability.do(turn)))
    result, sources = (said.model_dump_json(), said.sources) if said else ("", ())
    steps.record(turn.tx, step, turn.request, ability.name(), result, sources)
    audit.record(turn.tx, turn.worker.id, "ability.use", turn.request.id, ability=ability.name())
    return said


def _with_client(tx: Transaction, said: Said | None) -> Said | None:
    """Add the client whose material a result carries, so that a worker can keep the rest of its reply to it."""
    if said is None or said.carries:
        return said
    facts = materials.of_sources(tx, tx.get_many(Source, said.sources).values()).values()
    return said.model_copy(update={"carries": min((each for fact in facts for each in fact.clients), default=None)})


def _done(said: Said | None) -> Said | None:
    return (
        said.model_copy(update={"outcome": said.outcome or ("asked" if said.offer and not said.about else "done")})
        if said
        else None
    )


def _private(said: Said | None) -> Said | None:
    return said.model_copy(update={"private": True}) if said else None


def turn_for(tx: Transaction, caller: Caller, lease: Lease, *, alone: bool) -> Turn:
    worker, request = requests.claimed(tx, caller, lease)
    return Turn(tx, worker, request, requests.audience_of(tx, worker, request, alone=alone))


def _awaiting(tx: Transaction, request: Request) -> Job | None:
    if not request.may_instruct or request.parent or request.overheard:
        return None
    listening = jobs.open_jobs(tx, listens_in=request.conversation or "", worker=request.worker)
    if request.venue:  # a chat moves on, so only what follows the question can be its answer
        last = conversations.last_word(tx, request)
        listening = [job for job in listening if last and last.about == job.id]
    return next((job for job in listening if job.awaits == reader_at(tx, request.sender).id), None)
