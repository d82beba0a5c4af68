"""Linking each new record to those that it replaces or repeats, in whatever order they arrive."""

from collections.abc import Mapping, Sequence

from journeyman.graph.index import Entry, Index
from journeyman.graph.records.knowledge import REPEATS, REPLACES, Record
from journeyman.graph.records.memory import Source
from journeyman.graph.records.spaces import LINKED_TO
from journeyman.graph.store import Link, Transaction
from journeyman.memory.extraction.likeness import relation
from journeyman.memory.extraction.notes import Claim
from journeyman.memory.queues import to_redraw
from journeyman.org.access import materials

CANDIDATES = 15


def candidates(tx: Transaction, indexes: Sequence[Index], entries: Mapping[str, Entry], record: Record) -> set[str]:
    """Among spaces that share a place with its own: what one team decides retires nothing of another's."""
    places = [link.end for link in tx.neighbours([record.space], LINKED_TO)]
    near = [{record.space, *(link.start for link in tx.neighbours(places, LINKED_TO, "in"))}]
    entry = entries[record.id]
    return {match.item for index in indexes for match in index.search(entry.terms, entry.vector, near, CANDIDATES)}


def relate(tx: Transaction, records: Sequence[Record], others: Mapping[str, set[str]]) -> None:
    for record in records:
        alike = tx.get_many(Record, others.get(record.id, ())).values()
        links = [link for other in alike if other.source != record.source and (link := _link(record, other))]
        if not links:
            continue
        ends = tx.get_many(Record, {end for link in links for end in (link.start, link.end)})
        facts = materials.of_sources(tx, tx.get_many(Source, {each.source for each in ends.values()}).values())
        tx.link(
            link for link in links if facts[ends[link.start].source].clients == facts[ends[link.end].source].clients
        )
        for each in ends.values():
            to_redraw.after_change(tx, each.space, each.author)


def _link(one: Record, other: Record) -> Link | None:
    older, newer = sorted((one, other), key=lambda record: (record.time, record.id))
    found = relation(_claim(older), _claim(newer))
    if found == "repeats":
        return Link(newer.id, REPEATS, older.id)
    if found == "replaces" and newer.time > older.time and (newer.by_colleague or not older.by_colleague):
        return Link(newer.id, REPLACES, older.id)
    return None


def _claim(record: Record) -> Claim:
    return Claim(
        "fact" if record.kind == "memory" else record.kind, record.about, record.quote, record.subject, record.thread
    )
