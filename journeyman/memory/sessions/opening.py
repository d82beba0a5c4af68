"""Opening and confirming an item in a run."""

from typing import Literal

from journeyman.graph.records.knowledge import Record
from journeyman.graph.records.memory import Source
from journeyman.graph.records.sessions import Memo, memo_id
from journeyman.graph.records.values import Value
from journeyman.graph.store import Transaction
from journeyman.memory.knowledge import organizational
from journeyman.memory.knowledge.cards import known_to
from journeyman.memory.retrieval import items
from journeyman.memory.sessions import manifest, runs, work_items
from journeyman.memory.sessions.briefing import removed_within_wall, within_wall
from journeyman.memory.sessions.reach import AppReach
from journeyman.org.audit import audit
from journeyman.outcomes import Refused, Unavailable
from journeyman.policy.authority import Caller


class Opened(items.Item):
    outcome: Literal["found"] = "found"
    evidence: list[str]
    versions: list[work_items.Version]


class Confirmed(Value):
    outcome: Literal["kept"] = "kept"
    record: str
    confirmations: int
    proposed: bool


def show(tx: Transaction, caller: Caller, id: str, item_id: str) -> Opened:
    reach, item = AppReach(tx, caller), items.show(tx, caller, item_id)
    run = runs.bind(reach, runs.working(reach, id), known_to(tx, caller).clients(item.sources))
    audit.record(tx, caller.id, "read.page", item.id, sources=item.sources, run=run.id)
    memo = tx.get(Memo, memo_id(item.id))
    return Opened(**dict(item), evidence=list(memo.evidence) if memo else [], versions=work_items.versions(tx, item.id))


def confirm(tx: Transaction, caller: Caller, id: str, item: str) -> Confirmed:
    """Confirm a record, or a source that holds just one."""
    runs.working(AppReach(tx, caller), id)
    known = known_to(tx, caller)
    if known.sees([item]):
        records = known.visible(tx.find(Record, source=item))
        if not records and tx.need(Source, item).noted_by is None:
            raise Unavailable("The extractor has not read this item yet.")
        if len(records) != 1:
            raise Refused(
                "not-one-record", f"It holds {len(records)} records.", "Open it, and confirm one of its records."
            )
        item = records[0].id
    organizational.confirm(tx, caller, item)
    standing = known.standing(tx.need(Record, item))
    return Confirmed(record=item, confirmations=len(standing.confirmed_by), proposed=standing.proposed)


def manifest_for(tx: Transaction, caller: Caller, id: str, since: int) -> manifest.ManifestChanges:
    reach, changes = AppReach(tx, caller), manifest.read(tx, caller, since)
    run = runs.own(reach, id)
    spaces, removed = within_wall(reach, run, changes.spaces), removed_within_wall(reach, run, changes.removed)
    return changes.model_copy(update={"spaces": spaces, "removed": removed})
