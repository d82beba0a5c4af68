"""Claiming work under a lease with a generation number, so that a stale actor's late write is refused."""

from collections.abc import Collection
from datetime import timedelta
from typing import TypeVar

from journeyman import clock
from journeyman.graph.records.conversations import Outgoing, Request
from journeyman.graph.records.knowledge import Reading
from journeyman.graph.records.leases import Lease, Leased
from journeyman.graph.records.memory import Chore
from journeyman.graph.store import Between, Condition, OneOf, Transaction
from journeyman.org.budget import ledger
from journeyman.outcomes import Refused
from journeyman.policy.authority import Caller

TERM = timedelta(minutes=2)
MOST_ABANDONED = 8

L = TypeVar("L", bound=Leased)


def claimable(
    tx: Transaction, kind: type[L], caller: Caller, limit: int, order: str = "due", **where: Condition
) -> list[L]:
    """List work to claim. What the caller holds comes first: an actor only asks again when it has lost hold of that."""
    own = tx.find(kind, holder=caller.credential)
    return own or tx.find(kind, order=order, limit=limit, due=Between(until=clock.real_now()), **where)


def claimed(work: L, caller: Caller, term: timedelta = TERM) -> L:
    return work.but(
        holder=caller.credential,
        generation=work.generation + 1,
        abandoned=work.abandoned + (work.holder not in (None, caller.credential)),
        due=clock.real_now() + term,
    )


def renewed(work: L) -> L:
    return work.but(due=clock.real_now() + TERM)


def lease_on(work: Leased) -> Lease:
    return Lease(work=work.id, generation=work.generation)


def is_held(work: Leased, caller: Caller, lease: Lease) -> bool:
    return work.holder == caller.credential and work.generation == lease.generation


def held(tx: Transaction, kind: type[L], caller: Caller, lease: Lease) -> L:
    work = tx.get(kind, lease.work)
    if work is None or not is_held(work, caller, lease):
        raise Refused("stale-lease", "This work has been finished or claimed again.", "Claim the next piece.")
    return work


def released(work: L, after: timedelta = timedelta()) -> L:
    return work.but(holder=None, due=clock.real_now() + after)


def finished(work: L, **changes: object) -> L:
    return work.but(holder=None, due=None, **changes)


def wake(tx: Transaction, id: str) -> None:
    """Make a request that was put aside due at once."""
    request = tx.need(Request, id)
    if request.state == "waiting" and request.due and not request.holder:
        tx.put(released(request))


def reclaim(tx: Transaction, credentials: Collection[str]) -> None:
    """Make work claimable at once, when its holders are known to be gone."""
    ledger.write_off(tx, credentials)
    kinds: tuple[type[Leased], ...] = (Request, Outgoing, Chore, Reading)
    for kind in kinds:
        tx.put_many([work.but(due=clock.real_now()) for work in tx.find(kind, holder=OneOf(credentials))])
