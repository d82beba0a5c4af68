"""The queue of threads to read for records. A thread is read once it has gone quiet."""

from collections.abc import Iterable
from datetime import timedelta
from typing import NamedTuple

from journeyman import clock
from journeyman.graph.records.knowledge import Reading
from journeyman.graph.records.leases import Lease
from journeyman.graph.records.memory import Source, turns_of
from journeyman.graph.store import Between, OneOf, Transaction
from journeyman.memory.extraction.notes import Message
from journeyman.memory.queues import to_index
from journeyman.org.access import materials
from journeyman.org.audit import audit
from journeyman.org.spaces import spaces
from journeyman.org.workers import leases
from journeyman.policy.authority import Caller, is_a, is_admin
from journeyman.policy.verdict import enforce

CONTEXT = 8
AS_KEPT = "app"
"""In place of an extractor's version: its app or platform said what it is."""
TERM = timedelta(minutes=10)
PUT_OFF = timedelta(seconds=10)
"""For a thread that another extractor is still indexing. It is queued again as soon as that is done."""


class Unread(NamedTuple):
    message: Message
    earlier: list[Message]
    client: str | None
    for_model: bool
    """False where it, or what came before it, is two clients' material."""


class ClaimedThread(NamedTuple):
    lease: Lease
    unread: list[Unread]


def id_for(thread: str) -> str:
    return f"rg_{thread}"


def queue(tx: Transaction, threads: Iterable[str], quiet: timedelta = timedelta()) -> None:
    ends = tx.find_each(Source, "-turn", [turns_of(thread) for thread in set(threads)], 1)
    latest = {id_for(source.thread): source for end in ends for source in end}
    known, queued = tx.get_many(Reading, latest), []
    for id, source in latest.items():
        quiet_at = min(source.time, source.address.time) + quiet
        blank = Reading(id=id, thread=source.thread, space=source.space, due=None, quiet_at=quiet_at)
        queued.append(leases.released(known.get(id, blank)).but(quiet_at=quiet_at))
    tx.put_many(queued)


def waiting(tx: Transaction, space: str | OneOf | None = None) -> int:
    """Count the threads that are quiet and not yet read."""
    return tx.count(Reading, quiet_at=Between(until=clock.now()), space=space or Between())


def waiting_among(tx: Transaction, threads: Iterable[str]) -> int:
    return sum(each.quiet_at <= clock.now() for each in tx.get_many(Reading, map(id_for, threads)).values())


def any_due(tx: Transaction, caller: Caller) -> bool:
    enforce(is_a(caller, "extractor"))
    return bool(leases.claimable(tx, Reading, caller, 1, quiet_at=Between(until=clock.now())))


def claim(tx: Transaction, caller: Caller, most: int) -> list[ClaimedThread]:
    """Claim quiet threads with up to `most` messages in all, oldest first in each thread."""
    enforce(is_a(caller, "extractor"))
    claims: list[ClaimedThread] = []
    for reading in leases.claimable(tx, Reading, caller, most, quiet_at=Between(until=clock.now())):
        left = most - sum(len(each.unread) for each in claims)
        if left <= 0 or (claims and reading.abandoned):
            break
        sources = tx.find(Source, thread=reading.thread, order="turn")
        if to_index.waiting_among(tx, [source for source in sources if source.text is None]):
            tx.put(leases.released(reading).but(quiet_at=clock.now() + PUT_OFF))  # or a reply would lack its context
            continue
        reading = tx.put(leases.claimed(reading, caller, TERM))
        if reading.abandoned > leases.MOST_ABANDONED:
            sources = tx.put_many([source.but(noted_by="failed") for source in sources if source.noted_by is None])
        claims.append(ClaimedThread(leases.lease_on(reading), _unread(tx, sources, left)))
        if reading.abandoned:  # alone, so that only the thread to blame is set aside
            break
    return claims


def reextract(
    tx: Transaction, caller: Caller, version: str, space: str | None, after: str | None
) -> tuple[int, str | None]:
    """Queue a page of the sources that another extractor read. Return how many, and where to go on from."""
    enforce(is_admin(caller))
    within = spaces.named(tx, caller, space).id if space else Between()
    page = tx.find(Source, id=Between(after=after), space=within, limit=500)
    stale = tx.put_many(
        [source.but(noted_by=None) for source in page if source.noted_by not in (None, version, AS_KEPT)]
    )
    queue(tx, (source.thread for source in stale))
    if after is None:
        audit.record(tx, caller.id, "memory.reextract", within if isinstance(within, str) else "memory")
    return len(stale), page[-1].id if page else None


def _unread(tx: Transaction, thread: list[Source], most: int) -> list[Unread]:
    sources = [each for each in thread if each.text is not None]
    chosen = [position for position, source in enumerate(sources) if source.noted_by is None][:most]
    facts = materials.of_sources(tx, [sources[position] for position in chosen])
    messages = [
        Message(each.id, each.author_name, each.time, each.subject, each.text or "", each.kept_as) for each in sources
    ]
    return [
        Unread(messages[at], messages[max(at - CONTEXT, 0) : at], material.client, len(material.clients) <= 1)
        for at in chosen
        if (material := facts[sources[at].id])
    ]
