"""The policy actor's work. Every search, and all that an actor reads or sends, passes here with a credential."""

from collections.abc import Collection, Mapping, Sequence
from typing import TYPE_CHECKING, Literal

from anyio import from_thread

from journeyman.graph.records.conversations import Call, Room
from journeyman.graph.records.leases import Lease
from journeyman.graph.records.mail import Cursor, Mailbox
from journeyman.graph.store import Store, Transaction
from journeyman.inference.chat import Tokens
from journeyman.mailbox import mailboxes, outbox
from journeyman.mailbox.inbox import Incoming
from journeyman.mailbox.mailboxes import Unreadable
from journeyman.mailbox.outbox import Attempt
from journeyman.mailbox.permits import Permit
from journeyman.mailbox.teams import errands
from journeyman.mailbox.teams.activities import Activity
from journeyman.mailbox.teams.errands import Errand
from journeyman.mailbox.teams.posts import Member
from journeyman.mailbox.teams.setbacks import Setback
from journeyman.memory.pipeline.extractor import Work
from journeyman.memory.queues import chores, readings
from journeyman.memory.results import Answer, Asked, Experts, Hits
from journeyman.org import audit, credentials, places
from journeyman.org.audit_batch import AuditBatch
from journeyman.org.credentials import Bearer
from journeyman.org.keycard import Keycard
from journeyman.org.readers import reader_for
from journeyman.org.session import Session
from journeyman.outcomes import Refused
from journeyman.policy.authority import Caller, counts_as_a_person, is_admin
from journeyman.policy.seeing import NO_CLIENT, Audience
from journeyman.policy.verdict import enforce
from journeyman.settings import ChatModel
from journeyman.work import arrivals, hearing, model_calls, reasoning_steps, replies, requests, tool_calls, using
from journeyman.work.ability import Said, ability_for
from journeyman.work.bells import Bells
from journeyman.work.feed_gate import FeedGate
from journeyman.work.replies import Draft
from journeyman.work.requests import Brief
from journeyman.work.turn import Consult

if TYPE_CHECKING:
    from journeyman.memory.library import Library

NEWS = "news"


class Gate(FeedGate):
    def __init__(
        self,
        card: Keycard,
        store: Store,
        memory: "Library",
        per_minute: int,
        model: ChatModel | None = None,
        public_url: str = "",
    ) -> None:
        self._card = card
        self._store = store
        self._memory = memory
        self._per_minute = per_minute
        self._model = model
        self._public_url = public_url
        self._bells = Bells()
        self._news = 0
        self.audit = AuditBatch(store)

    async def renew(self, bearer: Bearer) -> str:
        return await self._session(bearer).write(credentials.renew, bearer)

    async def news(self, seen: int, wait: float) -> int:
        """Returns as soon as there may be new work for an actor that isn't running. It tells nothing else."""

        async def changed() -> bool:
            return self._news != seen

        await self._bells.until(NEWS, changed, wait)
        return self._news

    async def flush_audit(self) -> None:
        await self.audit.flush()

    # People

    async def search(
        self, bearer: Bearer, query: str, limit: int, client: str | None = None, index: str = "sources"
    ) -> Hits:
        reader, audience = await self._session(bearer).read(_own_audience, client)
        found = await self._memory.search(self._card.bearer, bearer.org, audience, query, limit, index)
        self.audit.note(
            bearer.org, reader, "read.search", "memory", sources=[id for hit in found.hits for id in hit.sources]
        )
        return found

    async def whom_to_ask(self, bearer: Bearer, topic: str, limit: int) -> Experts:
        reader, audience = await self._session(bearer).read(_own_audience, None)
        self.audit.note(bearer.org, reader, "read.who", "memory")
        return await self._memory.whom_to_ask(self._card.bearer, bearer.org, audience, topic, limit)

    async def ask(self, bearer: Bearer, question: str, client: str | None = None) -> Answer:
        reader, audience = await self._session(bearer).read(_own_audience, client)
        return await self._ask(bearer.org, reader, "memory", audience, Asked(question))

    async def _ask(self, org: str, reader: str, about: str, audience: Audience, asked: Asked) -> Answer:
        answer = await self._memory.ask(self._card.bearer, org, audience, asked)
        self.audit.note(org, reader, "read.ask", about, sources=[source.id for source in answer.sources])
        return answer

    async def index_now(self, bearer: Bearer, sources: Sequence[str]) -> None:
        enforce(counts_as_a_person(await self._session(bearer).caller()))
        await self._memory.index_now(self._card.bearer, bearer.org, sources)
        self._ring_in(bearer, [])

    async def reindex(self, bearer: Bearer, index: str | None = None) -> None:
        await self._session(bearer).write(_order_rebuild)
        await self._memory.rebuild(self._card.bearer, bearer.org, index)

    # Workers

    async def claim_request(self, bearer: Bearer, wait: float) -> Brief | None:
        session = self._session(bearer)

        async def look() -> Brief | None:
            return await session.write(using.claim) if await session.read(requests.any_waiting) else None

        return await self._bells.until((await session.caller()).id, look, wait)

    async def ask_for_request(
        self, bearer: Bearer, lease: Lease, room: Room, asked: Asked, client: str | None
    ) -> Answer:
        audience = await self._session(bearer).read(requests.audience_for, lease, room, client)
        return await self._ask(bearer.org, audience.readers[0].id, lease.work, audience, asked)

    async def use(
        self, bearer: Bearer, lease: Lease, room: Room, call: Call, by_model: bool = False, client: str | None = None
    ) -> Said | None:
        """Every ability is used through here. A model's use also counts toward the limits, and as read."""
        session = self._session(bearer)
        if by_model:
            enforce(await session.write(using.charge, lease, call))
        try:
            if (effect := ability_for(call).effect) == "looks" and by_model:
                said = await session.read(using.look_for_model, lease, call, self._consult(bearer))
            elif effect == "looks":
                said = await session.read(using.look, lease, room, call, self._consult(bearer))
            else:
                said = await session.write(using.act, lease, call, by_model, self._consult(bearer), client)
                self._ring_in(bearer, [])
        except Refused as refusal:
            self.audit.note(bearer.org, (await session.caller()).id, "refusal", lease.work, rule=refusal.rule)
            raise
        if said and said.sources:
            self.audit.note(bearer.org, (await session.caller()).id, "read.ask", lease.work, sources=said.sources)
        if said and by_model and effect != "acts" and not (said.private or said.pending):
            await session.write(using.note_shown, lease, call, said)
        return said

    async def follow_up(self, bearer: Bearer, lease: Lease) -> Said | None:
        return await self._session(bearer).write(using.follow_up, lease, self._consult(bearer))

    def _consult(self, bearer: Bearer) -> Consult:
        """For a transaction's own thread."""
        memory, policy, org = self._memory, self._card.bearer, bearer.org
        return Consult(
            lambda audience, question: from_thread.run(memory.ask, policy, org, audience, Asked(question)),
            lambda audience, topic: from_thread.run(memory.whom_to_ask, policy, org, audience, topic, 10),
            lambda texts, wordings: from_thread.run(memory.likeness, policy, texts, wordings),
        )

    async def submit(self, bearer: Bearer, lease: Lease, drafts: Sequence[Draft]) -> Refused | None:
        refusal = await self._session(bearer).write(replies.submit, lease, drafts)
        self._bells.ring((bearer.org, "outbox"))
        return refusal

    # Tool loops

    async def outfit(self, bearer: Bearer, lease: Lease, done: Sequence[Said]) -> reasoning_steps.Outfit:
        return await self._session(bearer).write(reasoning_steps.outfit, lease, done)

    async def recall_step(self, bearer: Bearer, lease: Lease, number: int, digest: str) -> reasoning_steps.Recalled:
        return await self._session(bearer).write(reasoning_steps.recall, lease, number, digest)

    async def record_step(self, bearer: Bearer, lease: Lease, number: int, digest: str, response: str) -> None:
        await self._session(bearer).write(reasoning_steps.record, lease, number, digest, response)

    async def wait_for_model(self, bearer: Bearer, lease: Lease) -> bool:
        waits = await self._session(bearer).write(reasoning_steps.wait_for_model, lease)
        self._bells.ring((bearer.org, "outbox"))
        return waits

    async def account(self, bearer: Bearer, lease: Lease) -> list[str]:
        return await self._session(bearer).read(reasoning_steps.account, lease)

    async def call_tool(self, bearer: Bearer, lease: Lease, call: Call) -> Said:
        session = self._session(bearer)
        enforce(await session.write(using.charge, lease, call))
        try:
            said = await session.write(tool_calls.ask, lease, call, self._consult(bearer))
        except Refused as refusal:
            self.audit.note(bearer.org, (await session.caller()).id, "refusal", lease.work, rule=refusal.rule)
            raise
        for bell in ("tools", "outbox"):
            self._bells.ring((bearer.org, bell))
        return said

    # Tool servers' connectors

    async def take_tool_call(self, bearer: Bearer, wait: float) -> str | None:
        session = self._session(bearer)

        async def look() -> str | None:
            return await session.write(tool_calls.take) if await session.read(tool_calls.any_waiting) else None

        return await self._bells.until((bearer.org, "tools"), look, wait)

    async def begin_tool_call(self, bearer: Bearer, id: str) -> tool_calls.Permit | None:
        return await self._session(bearer).write(tool_calls.begin, id)

    async def report_tool_call(self, bearer: Bearer, id: str, ending: tool_calls.Ending, result: str) -> None:
        worker = await self._session(bearer).write(tool_calls.report, id, ending, result)
        self._ring_in(bearer, [worker] if worker else [])

    # Model calls, by workers, their bots and extractors

    async def reserve_call(self, bearer: Bearer, call: str, client: str | None, most: Tokens) -> None:
        enforce(await self._session(bearer).write(model_calls.reserve, call, self._model, client, most))

    async def settle_call(self, bearer: Bearer, call: str, used: Tokens | None) -> None:
        await self._session(bearer).write(model_calls.settle, call, self._model, used)

    # Extractors

    async def claim_sources(self, bearer: Bearer, wait: float, messages: int) -> Work | None:
        """Making sources searchable comes before reading threads for records."""
        session = self._session(bearer)

        async def look() -> Work | None:
            if await session.read(chores.any_waiting):
                return Work(await session.write(chores.claim), [])
            return (
                Work([], await session.write(readings.claim, messages))
                if await session.read(readings.any_due)
                else None
            )

        return await self._bells.until((bearer.org, "sources"), look, wait)

    # Connectors

    async def mailbox(self, bearer: Bearer) -> Mailbox:
        return await self._session(bearer).read(mailboxes.own)

    async def receive(self, bearer: Bearer, at: Cursor, incoming: Incoming) -> None:
        workers = await self._session(bearer).write(arrivals.receive, at, incoming, self._per_minute)
        # Where a worker is at its desk, waking others would only hold up its reply. They look each second anyway.
        if asleep := [worker for worker in workers if not self._bells.ring(worker)]:
            self._ring_in(bearer, asleep)

    async def quarantine(self, bearer: Bearer, at: Cursor, message: Unreadable) -> None:
        await self._session(bearer).write(mailboxes.quarantine, at, message)

    async def note_fault(self, bearer: Bearer, side: Literal["reading", "sending"], fault: str | None) -> None:
        await self._session(bearer).write(mailboxes.note_fault, side, fault)

    async def has_outgoing(self, bearer: Bearer, wait: float) -> bool:
        session = self._session(bearer)
        return await self._bells.until((bearer.org, "outbox"), lambda: session.read(outbox.any_due), wait)

    async def next_permit(self, bearer: Bearer) -> Permit | None:
        return await self._session(bearer).write(outbox.next_permit, self._public_url)

    async def report(self, bearer: Bearer, lease: Lease, attempts: Mapping[str, Attempt]) -> None:
        await self._session(bearer).write(outbox.report, lease, attempts)

    # Teams connectors

    async def hear(self, bearer: Bearer, activity: Activity, words: str) -> None:
        self._ring_in(bearer, [await self._session(bearer).write(hearing.hear, activity, words)])

    async def errands(self, bearer: Bearer, busy: Collection[str], wait: float) -> list[Errand]:
        session = self._session(bearer)
        return await self._bells.until((bearer.org, "outbox"), lambda: session.read(errands.due, busy), wait)

    async def place(self, bearer: Bearer, errand: Errand, roster: Sequence[Member]) -> bool:
        worker, answering = await self._session(bearer).write(hearing.place, errand, roster, self._per_minute)
        self._ring_in(bearer, [worker])
        return answering

    async def permit_in_chat(self, bearer: Bearer, errand: Errand, roster: Sequence[Member]) -> Permit | None:
        return await self._session(bearer).write(errands.permit, errand, roster, self._public_url)

    async def note_setback(self, bearer: Bearer, chat: str, setback: Setback) -> None:
        await self._session(bearer).write(errands.note_setback, chat, setback)

    def _ring_in(self, bearer: Bearer, workers: Sequence[str]) -> None:
        """Wakes all for whom a new message may mean work."""
        self._news += 1
        for bell in (*workers, NEWS, (bearer.org, "sources"), (bearer.org, "outbox")):
            self._bells.ring(bell)

    def _session(self, bearer: Bearer) -> Session:
        return Session(self._store, bearer)


def _own_audience(tx: Transaction, caller: Caller, client: str | None) -> tuple[str, Audience]:
    enforce(counts_as_a_person(caller))
    if client and client != NO_CLIENT:
        client = places.client_named(tx, caller, client).id
    return caller.id, Audience((reader_for(tx, caller),), client or None)


def _order_rebuild(tx: Transaction, caller: Caller) -> None:
    enforce(is_admin(caller))
    audit.record(tx, caller.id, "index.rebuild", "sources")
