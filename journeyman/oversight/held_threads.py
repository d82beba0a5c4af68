"""Threads in which two clients take part. They wait for a lead."""

from collections.abc import Iterable
from datetime import datetime
from typing import Literal

from journeyman.graph.records.conversations import Request
from journeyman.graph.records.memory import Source
from journeyman.graph.records.org import Place
from journeyman.graph.records.spaces import Thread
from journeyman.graph.records.values import Value
from journeyman.graph.records.workers import Worker
from journeyman.graph.store import Transaction
from journeyman.mailbox.conversations import conversations
from journeyman.mailbox.inbound import holds
from journeyman.org import places
from journeyman.org.access import materials
from journeyman.org.access.readers import ClientDomains, reader_at, reader_for
from journeyman.org.audit import audit
from journeyman.outcomes import Refused
from journeyman.policy.authority import Caller, is_a, is_in_person
from journeyman.policy.seeing import Material, Reader, space_audience
from journeyman.policy.verdict import enforce


class Held(Value):
    id: str
    kind: Literal["message", "thread"]
    time: datetime
    clients: list[str]
    """Those of its clients that the lead is assigned to."""
    subject: str | None
    """Only for a lead who is assigned to all of them."""


def listing(tx: Transaction, caller: Caller) -> list[Held]:
    enforce(is_a(caller, "person"))
    own = reader_for(tx, caller).clients
    if not _leads(tx, caller, own):  # spares most people a scan of every thread with an outsider
        return []

    def shown(
        id: str, kind: Literal["message", "thread"], time: datetime, clients: frozenset[str], subject: str
    ) -> Held:
        names = sorted(client.name for client in tx.get_many(Place, clients & own).values())
        return Held(id=id, kind=kind, time=time, clients=names, subject=subject if clients <= own else None)

    messages = [shown(r.id, "message", r.received, frozenset(r.clients), r.subject) for r in _requests(tx, caller)]
    return messages + [
        shown(thread.id, "thread", tx.find(Source, thread=thread.id, order="-time")[0].time, clients, thread.subject)
        for thread, clients in _threads(tx, caller)
    ]


def release(tx: Transaction, caller: Caller, id: str, client: str | None) -> None:
    """Release a held message, to be answered to its sender alone, or assign a held thread to one client."""
    enforce(is_in_person(caller))  # either lets the lead read it
    for thread, clients in _threads(tx, caller):
        if thread.id == id:
            return _assign(tx, caller, thread, clients, client)
    request = _request(tx, caller, id)
    worker, sender = tx.need(Worker, request.worker), reader_at(tx, request.sender)
    owner = min(sender.clients) if sender.kind == "contact" else None
    apart = conversations.apart(tx, worker, request, owner)
    if request.venue:
        request = request.but(venue=request.venue.model_copy(update={"chat": request.venue.aside}))
    request = request.but(
        state="waiting", reason="", conversation=apart.id, copied=(), parties=[request.sender], clients=()
    )
    holds.let_go(tx, [tx.put(request)])
    return audit.record(tx, caller.id, "held.release", id)


def drop(tx: Transaction, caller: Caller, id: str) -> None:
    tx.put(_request(tx, caller, id).but(state="ignored", reason="dropped-by-a-lead", text="", enclosed=()))
    audit.record(tx, caller.id, "held.drop", id)


def _assign(tx: Transaction, caller: Caller, thread: Thread, clients: frozenset[str], name: str | None) -> None:
    if not clients <= reader_for(tx, caller).clients:
        raise Refused("client-wall", "You aren't assigned to all of this thread's clients.", "Ask a lead who is.")
    owners = materials.of_spaces(tx, [thread.space])[thread.space].clients
    client = places.client_named(tx, caller, name).id if name else None
    if client not in (owners or clients):
        raise Refused("client-wall", "A thread goes to its space's client, or one that takes part.", "Give `--client`.")
    tx.put(thread.but(assigned=client, assigned_among=sorted({*clients, *thread.assigned_among})))
    audit.record(tx, caller.id, "held.assign", thread.id, client=client or "")


def _request(tx: Transaction, caller: Caller, id: str) -> Request:
    for request in _requests(tx, caller):
        if request.id == id:
            return request
    raise Refused("unknown-held", f"No message {id} is held for you.", "See `journeyman held list`.")


def _requests(tx: Transaction, caller: Caller) -> list[Request]:
    return [each for each in tx.find(Request, state="held", order="received") if _leads(tx, caller, each.clients)]


def _threads(tx: Transaction, caller: Caller) -> list[tuple[Thread, frozenset[str]]]:
    threads, domains = tx.find(Thread, outside=True), ClientDomains(tx)
    spaces = materials.of_spaces(tx, {thread.space for thread in threads})
    sorted_out = ((thread, materials.clients_of(thread, spaces[thread.space], domains)) for thread in threads)
    reader = reader_for(tx, caller)
    return [
        (thread, clients)
        for thread, clients in sorted_out
        if len(clients) > 1 and _leads(tx, caller, clients) and _in_audience(reader, spaces[thread.space])
    ]


def _in_audience(reader: Reader, space: Material) -> bool:
    """Tell whether a reader is in a space's audience. A conversation with outsiders is open to their leads."""
    return space.in_conversation or not space_audience(reader, space)


def _leads(tx: Transaction, caller: Caller, clients: Iterable[str]) -> bool:
    return caller.kind == "person" and any(caller.id in places.leads_for_client(tx, client) for client in clients)
