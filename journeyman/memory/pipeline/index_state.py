"""The catalog's side of filling and rebuilding the index."""

from collections.abc import Sequence
from datetime import timedelta
from typing import NamedTuple

from journeyman.graph.index import Entry
from journeyman.graph.records.memory import Chore, IndexStamp, Source
from journeyman.graph.records.spaces import Space
from journeyman.graph.store import Between, Transaction
from journeyman.memory.knowledge import verified
from journeyman.memory.pipeline.extractor import Extract
from journeyman.memory.queues import to_extract, to_index
from journeyman.memory.retrieval import tags
from journeyman.memory.retrieval.indexing import Passage
from journeyman.org.workers import leases
from journeyman.policy.authority import Caller, is_a
from journeyman.policy.verdict import enforce

PAGE = 500


class SplitSource(NamedTuple):
    source: Source
    text: str | None
    passages: list[Passage]


def entries_for(tx: Transaction, caller: Caller, extracts: Sequence[Extract]) -> list[Entry]:
    return entries_of(tx, _current(tx, caller, extracts))


def finish(tx: Transaction, caller: Caller, extracts: Sequence[Extract], quiet: timedelta) -> None:
    mark_indexed(tx, _current(tx, caller, extracts), quiet)


def waiting(tx: Transaction, ids: Sequence[str]) -> list[Source]:
    queued = tx.get_many(Chore, map(to_index.id_for, ids)).values()
    return list(tx.get_many(Source, (each.source for each in queued)).values())


def entries_of(tx: Transaction, read: Sequence[SplitSource]) -> list[Entry]:
    spaces = tx.get_many(Space, {each.source.space for each in read})
    return [
        Entry(source.id, number, tags.of_source(source, spaces[source.space]), passage.terms, passage.vector)
        for source, _, passages in read
        for number, passage in enumerate(passages)
    ]


def mark_indexed(tx: Transaction, read: Sequence[SplitSource], quiet: timedelta) -> None:
    """Mark sources as indexed. One that has changed since it was read is left to the extractor."""
    stored = tx.get_many(Source, (each.source.id for each in read))
    same = [each for each in read if stored.get(each.source.id) == each.source]
    # Records point into the text, so they are made again where today's rules give another.
    same = [
        each._replace(source=each.source.but(noted_by=None))
        if each.source.text not in (None, each.text)
        and each.source.noted_by != to_extract.AS_KEPT
        and not each.source.kept_as
        else each
        for each in same
    ]
    tx.put_many(
        [
            source.but(text=text, passages=[each.span for each in found], failed=not found)
            for source, text, found in same
        ]
    )
    tx.delete(to_index.id_for(each.source.id) for each in same)
    unread = [each.source for each in same if each.source.noted_by is None]
    verified.after_new(tx, [each.source.but(text=each.text) for each in same if each.source.text is None])
    to_extract.queue(tx, (source.thread for source in unread if not source.kept_as), quiet)
    to_extract.queue(tx, (source.thread for source in unread if source.kept_as))


def stamp_id(name: str) -> str:
    return f"ix_{name}"


def stamp(tx: Transaction, name: str, recipe: str, filled: bool = False, digests: dict[str, str] | None = None) -> None:
    """Say what an index is built with. An empty recipe marks a rebuild that is under way."""
    before = tx.get(IndexStamp, stamp_id(name)) or IndexStamp(id=stamp_id(name), recipe="")
    tx.put(before.but(recipe=recipe, filled=filled, digests=digests or {}))


def is_filled(tx: Transaction, name: str) -> bool:
    stamp = tx.get(IndexStamp, stamp_id(name))
    return stamp is not None and stamp.filled


def queue_page(tx: Transaction, after: str | None) -> list[str]:
    page = tx.find(Source, limit=PAGE, id=Between(after=after))
    unsearched = {each.id for each in tx.get_many(Space, {s.space for s in page}).values() if each.kind == "journal"}
    searched = [source for source in page if source.space not in unsearched]
    to_index.queue(tx, [source for source in searched if source.text is not None], rebuilding=True)
    to_index.queue(tx, [source for source in searched if source.text is None])
    return [source.id for source in page]


def rebuilding(tx: Transaction) -> int:
    return tx.count(Chore, rebuilding=True)


def _current(tx: Transaction, caller: Caller, extracts: Sequence[Extract]) -> list[SplitSource]:
    """Pair extracts with their sources, leaving out work whose lease has passed to another."""
    enforce(is_a(caller, "extractor"))
    held = tx.get_many(Chore, (extract.lease.work for extract in extracts))
    sources = tx.get_many(Source, (queued.source for queued in held.values()))
    return [
        SplitSource(sources[queued.source], extract.text, extract.passages)
        for extract in extracts
        if (queued := held.get(extract.lease.work)) and leases.is_held(queued, caller, extract.lease)
    ]
