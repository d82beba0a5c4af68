"""Linking each new record to those that it replaces or repeats, in whatever order they arrive."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from journeyman.graph.index import Entry, Index
from journeyman.graph.records.knowledge import MAY_BEAR_ON, MAY_REPLACE, REPEATS, Record
from journeyman.graph.records.memory import Source
from journeyman.graph.records.spaces import LINKED_TO
from journeyman.graph.store import Link, Transaction
from journeyman.memory.extraction import changes
from journeyman.memory.extraction.changes import Statement
from journeyman.memory.extraction.second_opinion import BY_CERTAINTY, Change
from journeyman.memory.queues import to_redraw
from journeyman.org.access import materials
from journeyman.policy.authority import Caller, is_a
from journeyman.policy.verdict import enforce

CANDIDATES = 15
STATEMENTS = ("decision", "fact", "procedure", "memory", "question")
"""The kinds of record that can replace or repeat one another."""


class Pair(NamedTuple):
    older: Statement
    newer: Statement
    closeness: float


def kinds_to_compare(tx: Transaction, records: Sequence[Record]) -> set[str]:
    """List the kinds of statement that new records could be paired with, so that no empty index is made or opened."""
    new = {each.kind for each in records if each.kind in STATEMENTS}
    return {kind for kind in STATEMENTS if kind in new or tx.find(Record, kind=kind, limit=1)} if new else set()


def pairs(
    tx: Transaction, indexes: Sequence[Index], entries: Mapping[str, Entry], records: Sequence[Record]
) -> list[Pair]:
    """Pair each new record with those like it, in spaces that share a place with its own.

    So what one team decides retires nothing of another's.
    """
    alike: dict[tuple[str, str], float] = {}
    for record in (each for each in records if each.kind in STATEMENTS and each.id in entries):
        places = [link.end for link in tx.neighbours([record.space], LINKED_TO)]
        near = [{record.space, *(link.start for link in tx.neighbours(places, LINKED_TO, "in"))}]
        entry = entries[record.id]
        matches = [match for index in indexes for match in index.search(entry.terms, entry.vector, near, CANDIDATES)]
        for match in sorted(matches, key=lambda each: (-each.meaning, -each.keyword))[: 2 * CANDIDATES]:
            alike[min(record.id, match.item), max(record.id, match.item)] = match.meaning
    known = tx.get_many(Record, {id for pair in alike for id in pair}) | {each.id: each for each in records}
    sources = tx.get_many(Source, {each.source for each in known.values()})
    said = {id: Statement(each, sources[each.source]) for id, each in known.items() if each.source in sources}
    found = []
    for (one, other), closeness in alike.items():
        if one in said and other in said and known[one].source != known[other].source:
            older, newer = sorted((said[one], said[other]), key=lambda each: (each.record.time, each.record.id))
            found.append(Pair(older, newer, closeness))
    return found


def links_among(found: Sequence[Pair]) -> list[Link]:
    """Judge each pair. An outsider's claim changes nothing of a colleague's."""
    links = []
    for older, newer, closeness in found:
        kind, chance = changes.relation(older, newer, closeness) or (None, 0)
        old, new = older.record, newer.record
        if kind == REPEATS or (kind and new.time > old.time and (new.by_colleague or not old.by_colleague)):
            links.append(
                Link(new.id, MAY_BEAR_ON if kind == MAY_REPLACE and chance < changes.PROBABLE else kind, old.id)
            )
    return links


def relate(tx: Transaction, links: Sequence[Link]) -> None:
    """Store the links whose ends are both still there, and on the same side of every wall."""
    ends = tx.get_many(Record, {end for link in links for end in (link.start, link.end)})
    sources = tx.get_many(Source, {each.source for each in ends.values()})
    facts = materials.of_sources(tx, sources.values())
    whole = (link for link in links if link.start in ends and link.end in ends)
    whole = (link for link in whole if _counts(link, sources[ends[link.start].source], sources[ends[link.end].source]))
    tx.link(link for link in whole if facts[ends[link.start].source].clients == facts[ends[link.end].source].clients)
    for space, author in {(each.space, each.author) for each in ends.values()}:
        to_redraw.after_change(tx, space, author)


def changes_among(tx: Transaction, links: Sequence[Link]) -> list[Change]:
    """List those of the links that are stored as changes, and that one prompt may hold."""
    stored = _stored_changes(tx, links)
    ends = tx.get_many(Record, {end for link in stored for end in (link.start, link.end)})
    facts = materials.of_sources(tx, tx.get_many(Source, {each.source for each in ends.values()}).values())
    return [
        Change(link, ends[link.end], ends[link.start], material.client)
        for link in stored
        if len((material := facts[ends[link.start].source]).clients) <= 1
    ]


def revise(tx: Transaction, caller: Caller, links: Sequence[Link]) -> None:
    """Change how certain some changes are. No two records are linked that weren't already."""
    enforce(is_a(caller, "extractor"))
    before = _stored_changes(tx, links)
    linked = {(each.start, each.end) for each in before}
    tx.unlink(before)
    relate(tx, [each for each in links if (each.start, each.end) in linked and each.type in BY_CERTAINTY])


def _stored_changes(tx: Transaction, links: Sequence[Link]) -> list[Link]:
    ends = {(each.start, each.end) for each in links}
    stored = (link for kind in BY_CERTAINTY for link in tx.neighbours({start for start, _ in ends}, kind))
    return [link for link in stored if (link.start, link.end) in ends]


def _counts(link: Link, newer: Source, older: Source) -> bool:
    """A quoted mail can claim any author and date, so it changes only its own history, and repeats nothing."""
    if link.type == REPEATS:  # the earlier of the two would stand for both
        return not (newer.quoted or older.quoted)
    return not newer.quoted or (older.is_quoted and older.attached_to == newer.attached_to)
