"""Handing in a request's replies. The sending rules are run on each before it is stored."""

from collections.abc import Sequence
from dataclasses import replace

from journeyman.graph.ids import new_id
from journeyman.graph.records.conversations import QUOTED, Conversation, Outgoing, Request
from journeyman.graph.records.leases import Lease
from journeyman.graph.records.memory import DERIVED_FROM, Origin
from journeyman.graph.records.spaces import Space
from journeyman.graph.records.traces import TraceStep
from journeyman.graph.records.workers import Worker
from journeyman.graph.store import Link, Transaction
from journeyman.mailbox.conversations import conversations, named_clients, traces
from journeyman.mailbox.feedback import gaps
from journeyman.mailbox.inbound import holds
from journeyman.mailbox.outbound import addressing, outbox
from journeyman.org.audit import audit
from journeyman.org.budget import ledger
from journeyman.org.spaces import spaces
from journeyman.org.workers import leases
from journeyman.outcomes import Refused
from journeyman.policy.authority import Caller
from journeyman.policy.sending import SENDING
from journeyman.policy.verdict import verdict
from journeyman.work.ability import Said
from journeyman.work.gate import handing_over, requests, steps
from journeyman.work.messages import Draft


def submit(
    tx: Transaction, caller: Caller, lease: Lease, drafts: Sequence[Draft], trace: Sequence[TraceStep] = ()
) -> Refused | None:
    """Store the replies. If the audience has changed so that one can't go, none is stored, and the work is redone."""
    worker, request = requests.claimed(tx, caller, lease)
    if request.parent or request.dry_run:
        _hand_back(tx, request, drafts)
        if not request.parent:
            traces.keep_for_dry_run(tx, request, trace)
        return None
    if request.overheard and not drafts:  # it is kept no more than any other mail that the worker is copied on
        holds.drop(tx, [request.but(pace=None)], "only-copied")
        return None
    questions = [each for draft in drafts for each in draft.questions]
    is_about_a_file = any(each.name != QUOTED for each in request.enclosed)
    earlier = [each for each in tx.find(Outgoing, request=request.id) if _stands(each) and not each.hand_over]
    decided = handing_over.sort_out(tx, request, drafts)
    drafts = decided.drafts
    # The room's reply may bind the thread, so it comes first.
    fresh = sorted({draft.room: draft for draft in drafts if _says_more(draft, earlier)}.items(), reverse=True)
    messages = [_message(worker, request, draft) for _, draft in fresh]
    sends = [outbox.facts_of(tx, message, worker) for message in messages]
    refusal = next(filter(None, (verdict(SENDING, send) for send in sends)), None)
    if refusal is None and len({client for send in sends for client in send.clients}) > 1:
        refusal = Refused("client-wall", "These replies hold two clients' material.", "Keep to one client.")
    if refusal:
        audit.record(tx, worker.id, "draft.refuse", request.id, rule=refusal.rule)
        tx.put(leases.released(request).but(abandoned=request.abandoned + 1))
        return refusal
    client = min((client for send in sends for client in send.clients), default=None)
    bound_to = conversations.bound_to(tx, _conversation(tx, request))
    # A private word for a stopped client waits in the outbox. Holding the room's reply for it would tell the room.
    in_room = (
        client for m, send in zip(messages, sends, strict=True) if m.room == "everyone" for client in send.clients
    )
    if hold := holds.for_stop(tx, stopped := min(in_room, default=bound_to)):
        holds.hold(tx, worker, request.but(clients=[stopped]), hold)
        return None
    # A limit of one call leaves no room for a private word as well.
    reserved = ledger.reservation_for(tx, request.id)
    for message, send in list(zip(messages, sends, strict=True))[: reserved.calls if reserved else 0]:
        request = _store(tx, worker, request, message, min(send.clients, default=send.bound_to))
        traces.keep(tx, request, message, trace)
    ledger.settle(tx, request.id, min(len(messages), reserved.calls if reserved else 0), client=client or bound_to)
    if request.enclosed and any(draft.offer for draft in drafts):
        request = request.but(enclosed_clients=sorted(named_clients.in_enclosed(tx, request)))
    finished = tx.put(leases.finished(request, state="done", reason="", clients=(), enclosed=(), questions=questions))
    if not is_about_a_file:
        gaps.note(tx, finished, bound_to)
    handing_over.carry_out(tx, worker, request, decided)
    return None


def add_later(tx: Transaction, worker: Worker, request: Request, draft: Draft) -> Outgoing | None:
    """Store a further reply to a request that is over, unless the sending rules or a limit forbid it."""
    request = request.but(read=(), carries=None, tool_places=())
    message = _message(worker, request, draft).but(unasked=True)
    # A paused worker's message waits in the outbox.
    send = replace(outbox.facts_of(tx, message, worker), worker_state="active")
    client = min(send.clients, default=send.bound_to)
    if verdict(SENDING, send) or ledger.reserve(tx, worker.id, message.id, client, 1):
        return None
    ledger.settle(tx, message.id, 1, client=client)
    _store(tx, worker, request, message, client)
    return message


def _hand_back(tx: Transaction, request: Request, drafts: Sequence[Draft]) -> None:
    """Keep the reply of a dry run, or of a delegated request, whose parent checks it again for its own audience."""
    for draft in drafts[:1]:
        basis, carries = (*draft.basis, *request.read), draft.carries or request.carries
        said = Said(
            text=draft.text,
            citations=tuple(draft.citations),
            basis=basis,
            carries=carries,
            tool_places=request.tool_places,
            outcome=draft.outcome,
        )
        steps.record(tx, steps.id_for(request, "outcome"), request, "outcome", said.model_dump_json(), said.sources)
    ledger.settle(tx, request.id, 1, client=request.carries)
    tx.put(leases.finished(request, state="done", reason=""))
    requests.hand_back(tx, request)


def _stands(reply: Outgoing) -> bool:
    """Tell whether a reply counts as given. One that was turned down does, or a redraft would be put to them again."""
    return reply.state != "withheld" or reply.reached_anyone or reply.reason in outbox.TURNED_DOWN.values()


def _says_more(draft: Draft, earlier: list[Outgoing]) -> bool:
    """Tell whether a redraft is needed: the room hears nothing twice, and the asker gets what is new to them."""
    told = {citation.id for message in earlier for citation in message.citations}
    unanswered = all(message.room != draft.room for message in earlier)
    return unanswered or (draft.room == "asker" and any(citation.id not in told for citation in draft.citations))


def _message(worker: Worker, request: Request, draft: Draft) -> Outgoing:
    venue, copied = request.venue, request.copied if draft.room == "everyone" else ()
    return addressing.reply_to(request, worker, new_id("out"), draft.text, copied).but(
        chat=None if venue is None else venue.chat if draft.room == "everyone" else venue.aside,
        citations=tuple(draft.citations),
        names_clients=tuple(client.id for client in draft.choice.clients) if draft.choice else (),
        question=draft.choice.question if draft.choice else "",
        room=draft.room,
        verified=request.verified,
        # Whatever a model has read may be in what it wrote, cited or not.
        basis=tuple(dict.fromkeys([*draft.basis, *request.read])),
        carries=draft.carries or request.carries,
        tool_places=request.tool_places,
        offer=draft.offer,
        about=draft.about,
        event=draft.event,
        for_colleagues=request.for_colleagues,
        found_nothing=draft.found_nothing,
        outcome=draft.outcome,
        language=draft.language,
    )


def _store(tx: Transaction, worker: Worker, request: Request, message: Outgoing, client: str | None) -> Request:
    """Store a reply, and return its request, which goes along with it where a chat changes client."""
    asked_in = conversations.apart(tx, worker, request) if message.room == "asker" else _conversation(tx, request)
    conversation = conversations.carry_on(tx, asked_in, client)
    if conversation.id != asked_in.id:
        conversations.enter(tx, conversation, worker, message.recipients)
    conversations.remember_refs(tx, conversation, [message.ref])
    sources = tuple(message.sources)
    origin = Origin(app=request.app, run=request.id, sources=sources)
    address = spaces.address_in(tx.need(Space, conversation.space), worker.id, request.sender, origin)
    tx.put(message.but(conversation=conversation.id, client=client, address=address))
    quoted = tx.get_many(Request, [message.about] if message.about else [])  # another's question goes with its message
    tx.link(Link(message.id, DERIVED_FROM, id) for id in (*sources, *quoted))
    return request.but(conversation=conversation.id) if message.room == "everyone" else request


def _conversation(tx: Transaction, request: Request) -> Conversation:
    return tx.need(Conversation, request.conversation or "")
