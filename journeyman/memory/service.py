"""The memory actor's work. It alone writes the indexes, and hands searches and answers to the readers."""

import asyncio
import logging
from collections.abc import Callable, Sequence
from datetime import datetime, timedelta
from typing import Any, cast

from anyio import to_thread

from journeyman.graph.index import Entry, Index, Indexes
from journeyman.graph.records.answers import VerifiedAnswer
from journeyman.graph.records.knowledge import Record
from journeyman.graph.records.memory import Source
from journeyman.graph.store import Link, Store, Transaction
from journeyman.inference.examples import Examples
from journeyman.inference.models import Models
from journeyman.memory import reading
from journeyman.memory.answering import summaries
from journeyman.memory.extraction.second_opinion import Change
from journeyman.memory.pipeline import index_state, reconciling, recording
from journeyman.memory.pipeline.extractor import Extract
from journeyman.memory.pipeline.open_indexes import SOURCES, OpenIndexes
from journeyman.memory.pool_reader import LookUp, PoolReader, own_side
from journeyman.memory.precedence import Precedence
from journeyman.memory.reader_pool import ReaderPool
from journeyman.memory.reading import Read, Result, Search, WhomToAsk
from journeyman.memory.results import Answer, Asked, Experts, Hits, Passages, Wanted
from journeyman.memory.retrieval import indexing
from journeyman.memory.retrieval.categories import CATEGORIES, RECORD_KINDS, Indexable, item_of
from journeyman.memory.upkeep import Upkeep
from journeyman.org.auth.actor_credential import ActorCredential
from journeyman.org.auth.credentials import Bearer
from journeyman.org.auth.session import Session
from journeyman.outcomes import Refused, Unavailable
from journeyman.policy.authority import is_a
from journeyman.policy.seeing import Audience
from journeyman.policy.verdict import enforce
from journeyman.tasks import first_to_end

TIDY_EVERY, TIDY_AFTER_A_FAULT = 10.0, 120.0

log = logging.getLogger(__name__)


class MemoryService:
    def __init__(
        self,
        credential: ActorCredential,
        store: Store,
        indexes: Indexes,
        models: Models,
        quiet: timedelta = timedelta(hours=2),
        cores: int = 1,
        reader_named: Callable[[str], PoolReader] | None = None,
    ) -> None:
        self.readers = ReaderPool(cores)
        self._reader_named = reader_named
        self._credential = credential
        self._store = store
        self._models = models
        self._embedder = models.embedder
        self._examples: dict[str, Examples] = {}
        self._quiet = quiet
        self._indexes = OpenIndexes(store, indexes, self._embedder)
        self._precedence = Precedence()
        self.upkeep = Upkeep(store, self._indexes, models, self._precedence)

    async def run(self) -> None:
        await first_to_end(self.upkeep.run(), self._keep_tidy())

    async def _keep_tidy(self) -> None:
        """Tidy the indexes, apart from the other upkeep, since an erasure must not wait for it."""
        while True:
            went_well = await self._indexes.tidy()
            await asyncio.sleep(TIDY_EVERY if went_well else TIDY_AFTER_A_FAULT)

    async def do_upkeep(self) -> None:
        """Do all the upkeep that is due, in each org."""
        await self.upkeep.do_all()

    async def search(self, policy: Bearer, org: str, audience: Audience, text: str, limit: int, name: str) -> Hits:
        return cast("Hits", await self._read(policy, Read(org, audience, Search(text, limit, name))))

    async def ask(self, policy: Bearer, org: str, audience: Audience, asked: Asked) -> Answer:
        return cast("Answer", await self._read(policy, Read(org, audience, asked)))

    async def gather(self, policy: Bearer, org: str, audience: Audience, wanted: Wanted) -> Passages:
        return cast("Passages", await self._read(policy, Read(org, audience, wanted)))

    async def whom_to_ask(self, policy: Bearer, org: str, audience: Audience, topic: str, limit: int) -> Experts:
        return cast("Experts", await self._read(policy, Read(org, audience, WhomToAsk(topic, limit))))

    async def _read(self, policy: Bearer, read: Read) -> Result:
        with self._precedence.search():
            index, catalog = await self._ready(policy, read.org, read.index), self._store.catalog(read.org)
            result = await self.readers.run(read, lambda: catalog.read(reading.run, read, index, self._models))
        # Another reader finds the index by its name, and so may have searched a new and empty one.
        if await self._indexes.index(read.org, read.index) is not index:
            raise Unavailable("The search index is being rebuilt.")
        return result

    async def join(self, reader: Bearer, name: str, places: int, idle: float) -> None:
        """Give a reader actor its share of the requests, and return once it has been idle for so long."""
        enforce(is_a(await own_side(self._store, reader), "reader"))
        if self._reader_named is None:
            raise ValueError("This memory has no way to call other readers.")
        other = self._reader_named(name)
        await self.readers.lend(name, places, idle, lambda read: other.read(self._credential.bearer, read))

    async def look_up(self, reader: Bearer, org: str, name: str, method: LookUp, args: tuple[Any, ...]) -> Any:
        """Search an index for a reader actor that can't open it."""
        enforce(is_a(await own_side(self._store, reader), "reader"))
        index = await self._indexes.index(org, name)
        offered: dict[LookUp, Callable[..., Any]] = {
            "frequencies": index.frequencies,
            "search": index.search,
            "score": index.score,
        }
        return await to_thread.run_sync(offered[method], *args)

    async def classify(self, worker: Bearer, examples: Examples, sentences: Sequence[str]) -> list[dict[str, float]]:
        """Score each label of the examples for each sentence. A worker calls this itself, since it reads no memory."""
        enforce(is_a(await Session(self._store, worker).caller(), "worker"))
        self._examples[examples.digest] = examples
        with self._precedence.search():
            return await to_thread.run_sync(self._models.classify, examples, sentences)

    async def classify_again(
        self, worker: Bearer, digest: str, sentences: Sequence[str]
    ) -> list[dict[str, float]] | None:
        """Classify by examples that were sent before. Return None if this process hasn't had them."""
        return await self.classify(worker, self._examples[digest], sentences) if digest in self._examples else None

    async def closeness(self, policy: Bearer, topic: str, texts: Sequence[str]) -> list[float]:
        """Give the cosine of each text with the topic. Without an embedder, each is zero."""
        await self._admit(policy, policy.org)
        vectors = await to_thread.run_sync(self._models.vectors, [topic, *texts])
        return [float(each) for each in vectors[1:] @ vectors[0]]

    async def main_sentences(self, policy: Bearer, texts: Sequence[str], written: datetime) -> list[list[str]]:
        await self._admit(policy, policy.org)
        return await to_thread.run_sync(summaries.gist, self._models, texts, written)

    async def keep(self, bearer: Bearer, extracts: Sequence[Extract]) -> None:
        """The index is written first: an entry without its catalog record is never shown, and is written again."""
        session = await self._extractor(bearer)
        async with self._precedence.batch(session.org) as give_way:
            await self._indexes.index(session.org, SOURCES)
            entries = await session.read(index_state.entries_for, extracts)
            await give_way()
            await self._indexes.put(session.org, SOURCES, entries)
            await give_way()
            await session.write(index_state.finish, extracts, self._quiet)

    async def index_now(self, policy: Bearer, org: str, ids: Sequence[str]) -> None:
        """Ahead of the extractor, for a few short sources whose writer may look for them at once."""
        await self._admit(policy, org)
        catalog = self._store.catalog(org)
        async with self._precedence.turn(org):
            sources = await catalog.read(index_state.waiting, ids)
            read = await to_thread.run_sync(
                lambda: [index_state.SplitSource(s, *indexing.read(s, self._embedder)) for s in sources]
            )
            await self._indexes.put(org, SOURCES, await catalog.read(index_state.entries_of, read))
        await catalog.write(index_state.mark_indexed, read, self._quiet)

    async def keep_notes(self, bearer: Bearer, threads: recording.Threads, to_judge: bool = False) -> list[Change]:
        """Store records and their links. With `to_judge`, return the changes among those, for a chat model."""
        session = await self._extractor(bearer)
        async with self._precedence.batch(session.org):
            return await self._keep_notes(session, threads, to_judge)

    async def _keep_notes(self, session: Session, threads: recording.Threads, to_judge: bool) -> list[Change]:
        org, catalog = session.org, self._store.catalog(session.org)
        records = [each for revision in await session.read(recording.plan, threads) for each in revision.records]
        by_index = {name: [record for record in records if record.kind == kind] for name, kind in RECORD_KINDS.items()}
        entries: dict[str, Entry] = {}
        for name, of_kind in by_index.items():
            if of_kind:
                made = await self._indexes.entries(await catalog.read(_items, of_kind))
                await self._indexes.put(org, name, made)
                entries |= {entry.item: entry for entry in made}
        compared = await catalog.read(reconciling.kinds_to_compare, records)
        indexes = [await self._indexes.index(org, name) for name, kind in RECORD_KINDS.items() if kind in compared]
        pairs = await catalog.read(reconciling.pairs, indexes, entries, records)
        links = await to_thread.run_sync(reconciling.links_among, pairs)
        await session.write(recording.store, threads, links)
        return await catalog.read(reconciling.changes_among, links) if to_judge else []

    async def revise_changes(self, bearer: Bearer, links: Sequence[Link]) -> None:
        await (await self._extractor(bearer)).write(reconciling.revise, links)

    async def compare(self, policy: Bearer, org: str, answer: str | None = None) -> None:
        """Ahead of the upkeep, index and compare a verified answer that was just set, or else group the new gaps."""
        await self._admit(policy, org)
        catalog = self._store.catalog(org)
        if answer is None:
            await self.upkeep.group_gaps(org)
        elif (found := await catalog.read(lambda tx: tx.get(VerifiedAnswer, answer))) and found.unchecked:
            await self._ready(policy, org, SOURCES)
            await self.index_now(policy, org, [found.source or ""])
            await self.upkeep.compare(org, answer)

    async def rebuild(self, policy: Bearer, org: str, name: str | None = None) -> None:
        await self._admit(policy, org)
        for each in [name] if name else [*CATEGORIES, SOURCES]:
            await self._indexes.rebuild(org, each)

    async def _ready(self, policy: Bearer, org: str, name: str) -> Index:
        await self._admit(policy, org)
        index = await self._indexes.up_to_date(org, name)
        if name == SOURCES and (left := await self._store.catalog(org).read(index_state.rebuilding)):
            raise Unavailable(f"The search index is being rebuilt, with {left} sources to go.")
        return index

    async def _extractor(self, bearer: Bearer) -> Session:
        session = Session(self._store, bearer)
        enforce(is_a(await session.caller(), "extractor"))
        await own_side(self._store, self._credential.bearer)
        return session

    async def _admit(self, policy: Bearer, org: str) -> None:
        enforce(is_a(await own_side(self._store, policy), "policy"))
        if policy.org != org:
            raise Refused("no-authority", "A gate reads only its own org's memory.", "Ask that org's gate.")


def _items(tx: Transaction, records: list[Record]) -> list[Indexable]:
    present = tx.get_many(Source, {record.source for record in records})
    return [item_of(tx, record) for record in records if record.source in present]
