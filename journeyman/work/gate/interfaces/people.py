"""The gate's interface for the HTTP service, which calls it with the credential of a person or their app."""

from collections.abc import Awaitable, Callable, Sequence
from typing import TypeVar

from journeyman.graph.records.traces import TraceStep
from journeyman.graph.store import Transaction
from journeyman.memory.results import Answer, Asked, Experts, Hits, Passages, Wanted
from journeyman.org import places
from journeyman.org.access.readers import reader_for
from journeyman.org.audit import audit
from journeyman.org.auth.credentials import Bearer
from journeyman.policy.authority import Caller, counts_as_a_person, is_admin
from journeyman.policy.seeing import NO_CLIENT, Audience
from journeyman.policy.verdict import enforce
from journeyman.work.gate.interfaces.base import ModelCallers

R = TypeVar("R")


class PeopleGate(ModelCallers):
    async def search(
        self, bearer: Bearer, query: str, limit: int, client: str | None = None, index: str = "sources"
    ) -> Hits:
        reader, found = await self._read(bearer, client, self._shared.memory.search, query, limit, index)
        self._shared.audit.note(
            bearer.org, reader, "read.search", "memory", sources=[id for hit in found.hits for id in hit.sources]
        )
        return found

    async def whom_to_ask(self, bearer: Bearer, topic: str, limit: int) -> Experts:
        reader, experts = await self._read(bearer, None, self._shared.memory.whom_to_ask, topic, limit)
        self._shared.audit.note(bearer.org, reader, "read.who", "memory")
        return experts

    async def ask(self, bearer: Bearer, question: str, client: str | None = None) -> Answer:
        reader, answer = await self._read(bearer, client, self._shared.memory.ask, Asked(question))
        self._shared.audit.note(bearer.org, reader, "read.ask", "memory", sources=[each.id for each in answer.sources])
        return answer

    async def gather(self, bearer: Bearer, wanted: Wanted, client: str | None) -> Passages:
        """Search for a chat model that answers a person's own question."""
        reader, found = await self._read(bearer, client, self._shared.memory.gather, wanted)
        self._shared.audit.note(bearer.org, reader, "read.ask", "memory", sources=[each.id for each in found.sources])
        return found

    async def export_trace(self, bearer: Bearer, trace: Sequence[TraceStep]) -> None:
        enforce(counts_as_a_person(await self._session(bearer).caller()))
        if self._shared.spans:
            self._shared.spans.export(bearer.org, "direct", trace)

    async def index_now(self, bearer: Bearer, sources: Sequence[str]) -> None:
        enforce(counts_as_a_person(await self._session(bearer).caller()))
        await self._shared.memory.index_now(self._shared.credential.bearer, bearer.org, sources)

    async def compare(self, bearer: Bearer, answer: str | None = None) -> None:
        """Have memory compare a verified answer with its sources now, or else group the new unanswered questions."""
        enforce(counts_as_a_person(await self._session(bearer).caller()))
        await self._shared.memory.compare(self._shared.credential.bearer, bearer.org, answer)

    async def reindex(self, bearer: Bearer, index: str | None = None) -> None:
        await self._session(bearer).write(_order_rebuild)
        await self._shared.memory.rebuild(self._shared.credential.bearer, bearer.org, index)

    async def flush_audit(self, org: str) -> None:
        """`org` says whose gate is meant."""
        await self._shared.audit.flush()

    async def _read(
        self, bearer: Bearer, client: str | None, read: Callable[..., Awaitable[R]], *args: object
    ) -> tuple[str, R]:
        """Read memory as the caller. If what they may see has changed while the request waited, it is read again."""
        session = self._session(bearer)
        reader, audience = await session.read(_own_audience, client)
        while True:
            found, before = await read(self._shared.credential.bearer, bearer.org, audience, *args), audience
            reader, audience = await session.read(_own_audience, client)
            if audience == before:
                return reader, found


def _own_audience(tx: Transaction, caller: Caller, client: str | None) -> tuple[str, Audience]:
    enforce(counts_as_a_person(caller))
    if client and client != NO_CLIENT:
        client = places.client_named(tx, caller, client).id
    return caller.id, Audience((reader_for(tx, caller),), client or None)


def _order_rebuild(tx: Transaction, caller: Caller) -> None:
    enforce(is_admin(caller))
    audit.record(tx, caller.id, "index.rebuild", "sources")
