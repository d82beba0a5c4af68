"""The lease that says which replica supervises. It is kept in the server's own catalog."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import timedelta

from journeyman import clock
from journeyman.graph.ids import new_id
from journeyman.graph.records.server import LEADER, Leader, RosterLine
from journeyman.graph.store import Transaction


@dataclass(frozen=True)
class LeaderCandidate:
    home: str
    cluster: str
    term: timedelta
    id: str = field(default_factory=lambda: new_id("rp"))


def current(tx: Transaction) -> Leader | None:
    return tx.get(Leader, LEADER)


def has_lapsed(leader: Leader | None) -> bool:
    return leader is None or leader.until <= clock.real_now()


def claim(tx: Transaction, candidate: LeaderCandidate, *, just_started: bool = False) -> Leader:
    """Try to take the lease, and return whoever leads afterwards.

    A home has one server at a time. So one that has just started needn't wait for a lease taken from its own home.
    """
    before = current(tx)
    if before and not (has_lapsed(before) or (just_started and before.home == candidate.home)):
        return before
    leader = Leader(
        id=LEADER,
        version=before.version if before else 0,
        generation=before.generation + 1 if before else 1,
        replica=candidate.id,
        home=candidate.home,
        cluster=candidate.cluster,
        until=clock.real_now() + candidate.term,
        indexed_in=before.indexed_in if before else candidate.home,
    )
    return tx.put(leader)


def renew(tx: Transaction, candidate: LeaderCandidate, generation: int, roster: Sequence[RosterLine]) -> Leader | None:
    """Renew the lease, or return None if another has taken over. One that has only lapsed is still its holder's."""
    leader = _held(tx, candidate, generation)
    return leader and tx.put(leader.but(until=clock.real_now() + candidate.term, roster=tuple(roster)))


def note_indexed_here(tx: Transaction, candidate: LeaderCandidate, generation: int) -> None:
    if leader := _held(tx, candidate, generation):
        tx.put(leader.but(indexed_in=candidate.home))


def resign(tx: Transaction, candidate: LeaderCandidate, generation: int) -> None:
    if leader := _held(tx, candidate, generation):
        tx.put(leader.but(replica="", until=clock.real_now(), roster=()))  # a renewal on its way must not revive it


def _held(tx: Transaction, candidate: LeaderCandidate, generation: int) -> Leader | None:
    leader = current(tx)
    return leader if leader and (leader.replica, leader.generation) == (candidate.id, generation) else None
