"""The queue of sources that wait to be indexed."""

from collections.abc import Sequence
from typing import NamedTuple

from journeyman import clock
from journeyman.graph.records.leases import Lease
from journeyman.graph.records.memory import Chore, Source
from journeyman.graph.store import Transaction
from journeyman.org.workers import leases
from journeyman.outcomes import Unavailable
from journeyman.policy.authority import Caller, is_a
from journeyman.policy.verdict import enforce

BATCH = 32
MOST_WAITING = 50_000


class ClaimedSource(NamedTuple):
    lease: Lease
    source: Source


def id_for(source: str) -> str:
    return f"ch_{source}"


def queue(tx: Transaction, sources: Sequence[Source], *, rebuilding: bool = False) -> None:
    ids = {id_for(source.id): source for source in sources}
    known, now = tx.get_many(Chore, ids), clock.real_now()
    blank = (known.get(id) or Chore(id=id, source=each.id, space=each.space, due=now) for id, each in ids.items())
    tx.put_many([leases.released(each).but(rebuilding=rebuilding) for each in blank])


def waiting_among(tx: Transaction, sources: Sequence[Source]) -> int:
    return len(tx.get_many(Chore, (id_for(source.id) for source in sources)))


def check_room(tx: Transaction) -> None:
    """Raise Unavailable while the queue is full, to slow down imports and connectors."""
    if tx.count(Chore, rebuilding=False) >= MOST_WAITING:
        raise Unavailable(f"{MOST_WAITING} sources are waiting for the extractor. More are taken once it catches up.")


def any_waiting(tx: Transaction, caller: Caller) -> bool:
    enforce(is_a(caller, "extractor"))
    return bool(leases.claimable(tx, Chore, caller, 1))


def claim(tx: Transaction, caller: Caller) -> list[ClaimedSource]:
    enforce(is_a(caller, "extractor"))
    batch = [leases.claimed(each, caller) for each in leases.claimable(tx, Chore, caller, BATCH)]
    # Once a batch has ended two extractors, go one by one, so that only the source to blame is set aside.
    batch = tx.put_many([each for each in batch if each.abandoned > 1][:1] or batch)
    sources = tx.get_many(Source, (each.source for each in batch))
    if batch and batch[0].abandoned > leases.MOST_ABANDONED:
        tx.put(sources[batch[0].source].but(failed=True))
        tx.delete([batch[0].id])
        return []
    return [ClaimedSource(leases.lease_on(each), sources[each.source]) for each in batch]
