"""Asking for an approval, and using it up. The decision is in `deciding.py`."""

from collections.abc import Collection
from datetime import timedelta
from typing import Any, Literal

from journeyman import clock
from journeyman.graph.ids import new_id, stable_id
from journeyman.graph.records.approvals import PENDING, Approval, ApprovalState
from journeyman.graph.records.conversations import Outgoing, Request
from journeyman.graph.records.memory import DERIVED_FROM, Source
from journeyman.graph.records.org import Person
from journeyman.graph.records.workers import Worker
from journeyman.graph.store import Link, OneOf, Transaction
from journeyman.mailbox.approvals import approval_notices, approvers, proposals
from journeyman.org.audit import audit
from journeyman.org.workers import leases
from journeyman.policy.autonomy import message_needs_approval, tool_needs_approval
from journeyman.policy.sending import Send

TERM = timedelta(hours=72)
LOOK_EVERY = timedelta(hours=1)
LAST_CALL = timedelta(hours=12)
"""How long before an approval expires the backup is called."""
MOST_CARDS = 10
"""Anyone can make a worker draft a reply. With more than this waiting, its approvers get no further cards."""


def for_tool(
    tx: Transaction, worker: Worker, request: Request, call_id: str, tool: str, arguments: str, changes_things: bool
) -> Literal["allowed", "waiting", "refused"]:
    """Decide whether a tool call may be made, asking for an approval if it needs one.

    `allowed` uses the approval up, so the caller records its step in the same transaction. On `waiting` the caller puts
    the request aside, for `TERM` at most. Any outcome makes it due again.
    """
    digest = proposals.digest_of(request.id, call_id, tool, arguments)
    approval = tx.get(Approval, id := stable_id("ap", digest))
    if approval is None or approval.state == "void":
        if not tool_needs_approval(worker.autonomy, changes_things, request.has_read):
            return "allowed"
        tx.delete([id])
        call = {"id": id, "digest": digest, "tool": tool, "arguments": arguments, "tool_places": request.tool_places}
        approval = _open(tx, worker, request.id, request.read, {request.carries}, **call)
    if approval.state == "used":
        return "refused"
    state = _use(tx, approval)
    if state == "waiting":
        approval_notices.it_waits(tx, approval)
    return "allowed" if state == "used" else "waiting" if state == "waiting" else "refused"


def for_message(tx: Transaction, worker: Worker, message: Outgoing, send: Send) -> ApprovalState | None:
    """Return the state of the approval that holds a message back, or None. A retry or further part is the same use."""
    digest = proposals.digest_of_message(tx, message)
    standing = tx.find(Approval, message=message.id, state=OneOf([*PENDING, "used"]))
    call_off(tx, [each for each in standing if each.digest != digest])
    approval = next((each for each in standing if each.digest == digest), None)
    if approval is None:
        if not message_needs_approval(worker.autonomy, send.recipients, is_fixed=bool(message.hand_over)):
            return None
        clients = {message.client, *send.clients, *send.names_clients}
        reply = {"id": new_id("ap"), "digest": digest, "message": message.id, "tool_places": message.tool_places}
        approval = _open(tx, worker, message.request or "", message.sources, clients, **reply)
    state = _use(tx, approval)
    if state == "waiting":
        approval_notices.it_waits(tx, approval)
    return None if state == "used" else state


def ask(tx: Transaction, approval: Approval) -> Approval:
    """Ask the approvers whose turn it is, and who haven't been asked yet."""
    people = tx.get_many(Person, approvers.of(tx, approval)).values()
    if not people:
        return close(tx, approval, "failed")
    worker, new = tx.need(Worker, approval.worker), [each for each in people if each.id not in approval.asked]
    moments = (clock.now() + LOOK_EVERY, approval.made + approvers.PASSES_ON_AFTER)
    due = min([approval.expires, *(moment for moment in moments if moment > clock.now())])
    is_last_call = clock.now() >= approval.expires - LAST_CALL
    tx.put(approval.but(asked=(*approval.asked, *(each.id for each in new)), due=due, last_call=is_last_call))
    if is_last_call and not approval.last_call:
        client = min(approvers.clients_of(tx, approval), default=None)
        approval_notices.about_to_expire(tx, worker, approval, list(people), client)
    for person in new:
        audit.record(tx, worker.id, "approval.ask", approval.id, of=person.id)
        if tx.count(Approval, worker=worker.id, state="waiting") <= MOST_CARDS:
            approval_notices.card(tx, worker, approval, person)
    for person in people:
        if person.id not in approval.mailed and approval_notices.mail(tx, worker, approval, person):
            waiting = tx.find(Approval, worker=worker.id, state="waiting")
            covered = [each for each in waiting if person.id in {*each.asked} - {*each.mailed}]
            tx.put_many([each.but(mailed=(*each.mailed, person.id)) for each in covered])
    return tx.need(Approval, approval.id)


def close(tx: Transaction, approval: Approval, state: ApprovalState, by: str = audit.SYSTEM) -> Approval:
    """End an approval's wait with this state. The caller releases or turns down the reply."""
    approval = tx.put(approval.but(state=state, arguments="", due=approval.expires if state == "approved" else None))
    audit.record(tx, by, f"approval.{state}", approval.id, about=approval.message or approval.request)
    if state in approval_notices.WHY_NOT:
        approval_notices.it_is_off(tx, approval)
    if approval.message is None:
        leases.wake(tx, approval.request)
    return approval


def call_off(tx: Transaction, approvals: Collection[Approval]) -> None:
    for approval in approvals:
        if approval.state in PENDING:
            close(tx, approval, "void")


def call_off_tools(tx: Transaction, requests: Collection[str]) -> None:
    call_off(tx, tx.find(Approval, request=OneOf(requests), message=None))


def card_is_wanted(tx: Transaction, card: Outgoing) -> bool:
    """Tell whether an approval's card should still go. Its reader may have lost access while it was queued."""
    approval = tx.get(Approval, card.approval or "")
    if approval is None or not is_open(tx, approval):
        return False
    return {each.email for each in tx.get_many(Person, approvers.of(tx, approval)).values()} >= set(card.recipients)


def is_open(tx: Transaction, approval: Approval) -> bool:
    """Tell whether an approval can still be decided. Its request may have ended without the tool call."""
    wanted = approval.message is not None or tx.need(Request, approval.request).state == "waiting"
    return wanted and approval.state == "waiting" and clock.now() < approval.expires


def _open(
    tx: Transaction, worker: Worker, request: str, sources: Collection[str], clients: set[str | None], **what: Any
) -> Approval:
    now = clock.now()
    approval = Approval(
        **what,
        worker=worker.id,
        request=request,
        sources=tuple(sources),
        clients=tuple(sorted(filter(None, clients))),
        made=now,
        expires=now + TERM,
    )
    approval = tx.put(approval)
    tx.link(Link(approval.id, DERIVED_FROM, source) for source in tx.get_many(Source, sources))
    return ask(tx, approval)


def _use(tx: Transaction, approval: Approval) -> ApprovalState:
    """Use up an approval if it was given, and return its state. Expiry is checked too, since timers may lag."""
    if approval.state in (*PENDING, "used") and clock.now() >= approval.expires:
        return close(tx, approval, "expired").state
    if approval.state == "approved":
        audit.record(tx, approval.worker, "approval.used", approval.id, about=approval.message or approval.request)
        return tx.put(approval.but(state="used", due=None)).state
    return approval.state
