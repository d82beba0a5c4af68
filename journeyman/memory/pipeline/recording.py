"""Turning an extractor's notes into records. Reading a source again updates its records, and keeps approvals."""

from collections.abc import Sequence
from typing import NamedTuple

from journeyman.graph.ids import name_key, stable_id
from journeyman.graph.records.knowledge import (
    ABOUT,
    APPROVES,
    MAY_BEAR_ON,
    MAY_REPLACE,
    REPEATS,
    REPLACES,
    Reading,
    Record,
    Topic,
)
from journeyman.graph.records.leases import Lease
from journeyman.graph.records.memory import DERIVED_FROM, Origin, Source
from journeyman.graph.records.org import ORG, Org, Person
from journeyman.graph.records.spaces import Space
from journeyman.graph.records.values import domain_of
from journeyman.graph.store import Link, OneOf, Transaction
from journeyman.language.passages import flat, overlap
from journeyman.memory.erasure import forgetting
from journeyman.memory.extraction.notes import Note
from journeyman.memory.pipeline import reconciling
from journeyman.memory.pipeline.extractor import Noted
from journeyman.memory.queues import to_redraw
from journeyman.org.spaces import spaces
from journeyman.org.workers import leases
from journeyman.policy.authority import Caller, is_a
from journeyman.policy.verdict import enforce

Threads = Sequence[tuple[Lease, list[Noted]]]


class Revision(NamedTuple):
    source: Source
    noted: Noted
    records: list[Record]
    outdated: list[str]


def plan(tx: Transaction, caller: Caller, threads: Threads) -> list[Revision]:
    """Leaves out work whose lease has passed on, and a message whose context has since been erased."""
    enforce(is_a(caller, "extractor"))
    revisions, read = [], [noted for _, messages in threads for noted in messages]
    tx.get_many(Source, (id for noted in read for id in (noted.source, *noted.context)))  # in one read
    before = tx.find(Record, source=OneOf([noted.source for noted in read]))
    for lease, messages in threads:
        reading = tx.get(Reading, lease.work)
        for noted in messages if reading and leases.is_held(reading, caller, lease) else ():
            known = tx.get_many(Source, [noted.source, *noted.context])
            if len(known) == 1 + len(noted.context) and all(each.text is not None for each in known.values()):
                revisions.append(_revise(tx, caller, known, noted, [r for r in before if r.source == noted.source]))
    return revisions


def store(tx: Transaction, caller: Caller, threads: Threads, links: Sequence[Link]) -> None:
    revisions = plan(tx, caller, threads)
    tx.put_many([each.source.but(noted_by=each.noted.extractor) for each in revisions])
    for source, noted, records, outdated in revisions:
        forgetting.drop_derived(tx, outdated)
        tx.put_many(records)
        for record in records:
            _connect(tx, record)
        if noted.agrees and not source.quoted:
            _agree(tx, source, noted.context)
        if records or outdated or noted.agrees:
            to_redraw.after_change(tx, source.space, source.author)
    for lease, _ in threads:
        if (reading := tx.get(Reading, lease.work)) and leases.is_held(reading, caller, lease):
            unread = any(each.text is not None for each in tx.find(Source, thread=reading.thread, noted_by=None))
            if unread:
                tx.put(leases.released(reading).but(abandoned=0))
            else:
                tx.delete([reading.id])
    reconciling.relate(tx, links)


def topic_of(record: Record) -> Topic:
    return Topic(id=stable_id("tp", record.space, name_key(record.about)), space=record.space, name=record.about)


def _revise(tx: Transaction, caller: Caller, known: dict[str, Source], noted: Noted, earlier: list[Record]) -> Revision:
    source, before = known[noted.source], {each.id: each for each in earlier}
    approved = {link.end for link in tx.neighbours(before, APPROVES, "in")}
    # What a lead approved keeps its very words, whether or not this extractor finds it again.
    records = {id: before[id].but(extractor=noted.extractor) for id in approved}
    # A promise that is only quoted is put on nobody's list.
    for note in (each for each in noted.notes if not (source.quoted and each.kind == "commitment")):
        fresh = _record(tx, caller, known, noted, note)
        same = next(
            (each for each in before.values() if each.kind == fresh.kind and overlap(each.span, fresh.span)), None
        )
        if fresh.quote.strip():
            kept = {"id": same.id, "version": same.version, "address": same.address} if same else {}
            records.setdefault(same.id if same else fresh.id, fresh.but(**kept))
    return Revision(source, noted, list(records.values()), [id for id in before if id not in records])


def _record(tx: Transaction, caller: Caller, known: dict[str, Source], noted: Noted, note: Note) -> Record:
    source, (start, end) = known[noted.source], note.span
    text = source.text or ""
    origin = Origin(app="extractor", run=caller.credential, sources=tuple(known), extractor=noted.extractor)
    asked = note.asked and (known[note.asked[0]].text or "")[slice(*note.asked[1])]
    at_home = domain_of(source.author) == tx.need(Org, ORG).domain
    return Record(
        id=stable_id("rc", source.id, note.kind, start),
        address=spaces.address_in(tx.need(Space, source.space), caller.id, source.address.made_for, origin),
        kind=note.kind,
        source=source.id,
        basis=tuple(known),
        thread=source.thread,
        space=source.space,
        author=source.author,
        author_name=source.author_name,
        by_colleague=at_home or tx.get(Person, source.author) is not None,
        time=source.time,
        subject=source.subject,
        about=note.about or source.subject,
        statement=note.statement or flat(text[start:end]),
        quote=text[start:end],
        span=note.span,
        lines=(text.count("\n", 0, start) + 1, text.count("\n", 0, end) + 1),
        owner=note.owner,
        due=note.due,
        question=flat(asked) if asked else None,
        announces_change=note.announces_change,
        extractor=noted.extractor,
    )


def _connect(tx: Transaction, record: Record) -> None:
    """Its links to other records are worked out afresh, since its words may have changed."""
    earlier_topics = tx.neighbours([record.id], ABOUT)
    between_records = [
        link for kind in (REPLACES, MAY_REPLACE, MAY_BEAR_ON, REPEATS) for link in tx.neighbours([record.id], kind)
    ]
    to_it = [link for kind in (REPLACES, MAY_REPLACE, MAY_BEAR_ON) for link in tx.neighbours([record.id], kind, "in")]
    tx.unlink([*earlier_topics, *between_records, *to_it])
    topic = topic_of(record)
    if not tx.get(Topic, topic.id):
        tx.put(topic)
    tx.link([Link(record.id, ABOUT, topic.id), *(Link(record.id, DERIVED_FROM, id) for id in record.basis)])
    forgetting.drop_unused_topics(tx, [link.end for link in earlier_topics])


def _agree(tx: Transaction, source: Source, context: list[str]) -> None:
    """A bare "agreed" confirms the nearest message before it that has any record."""
    for earlier in reversed(context):
        if records := tx.find(Record, source=earlier):
            tx.link(Link(source.id, REPEATS, each.id) for each in records if each.kind != "commitment")
            return
        if not tx.neighbours([earlier], REPEATS):  # something else was said in between
            return
