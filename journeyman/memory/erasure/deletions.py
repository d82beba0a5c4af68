"""What authors and platforms deleted without a receipt, so that a restore can delete it again."""

from collections import defaultdict
from collections.abc import Iterable
from datetime import datetime

from journeyman.graph.records.audit import AuditEntry
from journeyman.graph.records.feeds import SYNCED_AS, Synced
from journeyman.graph.records.memory import IMPORT, Source
from journeyman.graph.records.values import Value
from journeyman.graph.store import Transaction
from journeyman.memory.erasure import forgetting
from journeyman.org.audit import audit


class Deletion(Value):
    source: str
    by: str
    time: datetime


def listing(tx: Transaction) -> list[Deletion]:
    """Leaves out what has come back, and what retention took: a restore is how a wrong setting is undone."""
    last = {each.target: each for each in tx.find(AuditEntry, act="source.erase", order="number")}
    back = tx.get_many(Source, last)
    gone = (each for id, each in last.items() if id not in back and each.actor != audit.SYSTEM)
    return [Deletion(source=each.target, by=each.actor, time=each.time) for each in gone]


def repeat(tx: Transaction, deletions: Iterable[Deletion], since: datetime) -> None:
    """An imported file is as the backup has it until the next import, and a platform may bring its item back."""
    later = {each.source: each.by for each in deletions if each.time >= since}
    stored = [each.id for each in tx.get_many(Source, later).values() if each.address.origin.app != IMPORT]
    links = tx.neighbours(stored, SYNCED_AS, "in")
    tx.put_many([item.but(stamp="") for item in tx.get_many(Synced, (link.start for link in links)).values()])
    synced, groups = {link.end for link in links}, defaultdict(list)
    for id in stored:
        groups[later[id], id in synced or tx.need(Source, id).attached_to in synced].append(id)
    for (by, may_return), ids in groups.items():
        forgetting.forget(tx, ids, by, for_good=not may_return)
