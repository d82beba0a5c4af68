"""A worker's queue: claiming a request, and the audience for all that is read for it."""

from datetime import timedelta

from journeyman.graph.records.conversations import QUOTED, Conversation, Enclosed, Request, Room
from journeyman.graph.records.delegates import Bot
from journeyman.graph.records.jobs import Job
from journeyman.graph.records.leases import Lease
from journeyman.graph.records.workers import Worker
from journeyman.graph.store import Transaction
from journeyman.mailbox.conversations import conversations
from journeyman.mailbox.hand_overs import hand_overs
from journeyman.mailbox.inbound import holds
from journeyman.mailbox.inbound.holds import Hold
from journeyman.mailbox.jobs import jobs
from journeyman.org.access.readers import as_reader, reader_for, readers_at
from journeyman.org.budget import ledger
from journeyman.org.workers import bots, leases, worker_state
from journeyman.outcomes import Refused
from journeyman.policy.authority import Caller, is_a
from journeyman.policy.seeing import STRANGER, Audience
from journeyman.policy.verdict import enforce


def any_waiting(tx: Transaction, caller: Caller) -> bool:
    return bool(leases.claimable(tx, Request, caller, 1, worker=_at_work(tx, caller).id))


def claim(tx: Transaction, caller: Caller) -> Lease | None:
    worker = _at_work(tx, caller)
    while due := leases.claimable(tx, Request, caller, 1, "turn", worker=worker.id):
        request = leases.claimed(due[0], caller)
        if request.abandoned > leases.MOST_ABANDONED:
            ledger.release(tx, [request.id])
            tx.put(leases.finished(request, state="failed", reason="kept-failing"))
            holds.tell_sender(tx, worker, request, Hold("failed", request.id, "could not deal with your message"))
            hand_back(tx, request)
            hand_overs.left_unanswered(tx, request)
            if job := tx.get(Job, request.job or ""):
                jobs.give_up(tx, job, "It kept failing.")
        elif hold := holds.hold_on(tx, worker, request) or _reserve(tx, worker, request):
            holds.hold(tx, worker, request, hold)
        else:
            afresh = request if request.parent else request.but(has_read=False, read=(), carries=None, tool_places=())
            return leases.lease_on(tx.put(afresh))
    return None


def _reserve(tx: Transaction, worker: Worker, request: Request) -> Hold | None:
    """Reserve all of a request's sends at once, so that no limit is used up by work that can't be finished."""
    sends = min(2 if request.copied else 1, worker.call_limit)
    refusal = ledger.reserve(tx, worker.id, request.id, None, sends)
    return holds.for_limit(refusal) if refusal else None


def to_answer_from(
    tx: Transaction, caller: Caller, lease: Lease, room: Room, client: str | None
) -> tuple[Audience, list[Enclosed]]:
    """Give the audience, which a worker can only narrow to one client, and the attachments."""
    worker, request = claimed(tx, caller, lease)
    everyone = audience_of(tx, worker, request, alone=False)
    bound_to = everyone.bound_to or client
    if room == "everyone":
        attached = [each for each in request.enclosed if each.name != QUOTED]
        return Audience(everyone.readers, bound_to), attached
    return Audience(audience_of(tx, worker, request, alone=True).readers, bound_to, beyond=everyone.readers), []


def claimed(tx: Transaction, caller: Caller, lease: Lease) -> tuple[Worker, Request]:
    return _at_work(tx, caller), leases.held(tx, Request, caller, lease)


def put_aside(tx: Transaction, request: Request, longest: timedelta) -> None:
    """Release a request until it is woken, or `longest` has passed. Its steps so far are on record."""
    ledger.release(tx, [request.id])
    tx.put(leases.released(tx.need(Request, request.id), longest))


def hand_back(tx: Transaction, request: Request) -> None:
    """Wake the parent of a delegated request that has ended, and end its task bot."""
    if request.parent:
        leases.wake(tx, request.parent)
        if tx.get(Bot, request.along[-1]):
            bots.finish(tx, Caller("worker", request.worker, ""), request.along[-1])


def _at_work(tx: Transaction, caller: Caller) -> Worker:
    enforce(is_a(caller, "worker"))
    worker = tx.need(Worker, caller.id)
    if (state := worker_state.state_of(tx, worker)) != "active":
        raise Refused("kill-switch", f"The worker is {state}.", "Ask its master to resume it.")
    return worker


def audience_of(tx: Transaction, worker: Worker, request: Request, *, alone: bool) -> Audience:
    """Return a request's audience, with the worker first. `alone` leaves out those on copy."""
    asker = readers_at(tx, [request.sender]) if request.verified else (STRANGER,)
    along = [reader_for(tx, Caller("bot" if tx.get(Bot, id) else "worker", id, "")) for id in request.along]
    others = readers_at(tx, request.copied) if request.copied and not alone else ()
    bound_to = conversations.bound_to(tx, tx.need(Conversation, request.conversation or "")) or request.carries
    return Audience((as_reader(tx, worker), *asker, *along, *others), bound_to)
