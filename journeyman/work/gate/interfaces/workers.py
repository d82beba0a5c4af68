"""The gate's interface for workers. An audience always follows from the stored request, never from the worker."""

from collections.abc import AsyncIterator, Awaitable, Callable, Sequence
from contextlib import asynccontextmanager
from typing import TypeVar

from journeyman.graph.records.conversations import Call, Request, Room
from journeyman.graph.records.leases import Lease
from journeyman.graph.records.traces import TraceStep
from journeyman.graph.store import Between
from journeyman.graph.watches import Watch
from journeyman.language.messages import speaking
from journeyman.memory.results import Answer, Asked
from journeyman.org.auth.credentials import Bearer
from journeyman.org.auth.session import Session
from journeyman.outcomes import Refused
from journeyman.policy.verdict import enforce
from journeyman.work.ability import Said, ability_for
from journeyman.work.gate import ability_calls, agent_steps, replies, requests, surroundings, tool_calls
from journeyman.work.gate.interfaces.base import ModelCallers
from journeyman.work.gate.memory_reads import MemoryReads, NotFetched
from journeyman.work.messages import AbilityUse, AgentSetup, Brief, Draft, FollowUp, RecalledStep, Surroundings

R = TypeVar("R")


class WorkerGate(ModelCallers):
    async def claim_request(self, bearer: Bearer, wait: float) -> Brief | None:
        session = self._session(bearer)

        async def take() -> Brief | None:
            return await session.write(ability_calls.claim)

        async def look() -> Brief | None:
            return await take() if await session.poll(requests.any_waiting) else None

        own = Watch(Request, worker=(await session.caller()).id, due=Between(), holder=None)
        return await self._wakeups.until(bearer.org, [own], look, wait, take)

    async def ask_for_request(
        self, bearer: Bearer, lease: Lease, room: Room, asked: Asked, client: str | None
    ) -> Answer:
        audience, attached = await self._session(bearer).read(requests.to_answer_from, lease, room, client)
        asked = asked._replace(
            attached=tuple((each.name, each.text) for each in attached if each.text),
            unread=tuple((each.name, each.fault) for each in attached if each.fault),
        )
        answer = await self._shared.memory.ask(self._shared.credential.bearer, bearer.org, audience, asked)
        sources = [each.id for each in answer.sources]
        self._shared.audit.note(bearer.org, audience.readers[0].id, "read.ask", lease.work, sources=sources)
        return answer

    async def surroundings(self, bearer: Bearer, lease: Lease) -> Surroundings:
        return await self._session(bearer).read(surroundings.of_request, lease)

    async def use(self, bearer: Bearer, lease: Lease, usage: AbilityUse) -> Said | None:
        """Run an ability for a request. A model's use also counts toward the limits, and as read."""
        session, call, effect = self._session(bearer), usage.call, ability_for(usage.call).effect
        if usage.by_model:
            enforce(await session.write(ability_calls.charge, lease, call))
        async with self._recording_refusals(session, lease):
            if effect == "looks":
                said = await self._with_memory(
                    bearer,
                    lambda reads: session.read(speaking(usage.language)(ability_calls.look), lease, usage, reads),
                )
            else:
                said = await self._with_memory(
                    bearer,
                    lambda reads: session.write(speaking(usage.language)(ability_calls.act), lease, usage, reads),
                )
        if said and said.sources:
            self._shared.audit.note(
                bearer.org, (await session.caller()).id, "read.ask", lease.work, sources=said.sources
            )
        if said and usage.by_model and effect != "acts" and not (said.private or said.pending):
            await session.write(ability_calls.note_shown, lease, call, said)
        return said

    async def follow_up(self, bearer: Bearer, lease: Lease, message: FollowUp) -> Said | None:
        session = self._session(bearer)
        return await self._with_memory(
            bearer,
            lambda reads: session.write(speaking(message.language)(ability_calls.follow_up), lease, message, reads),
        )

    async def submit(
        self, bearer: Bearer, lease: Lease, drafts: Sequence[Draft], trace: Sequence[TraceStep] = ()
    ) -> Refused | None:
        refusal = await self._session(bearer).write(replies.submit, lease, drafts, trace)
        if self._shared.spans and not refusal:
            self._shared.spans.export(bearer.org, lease.work, trace)
        return refusal

    # The chat model's tool loop

    async def agent_setup(self, bearer: Bearer, lease: Lease) -> AgentSetup:
        return await self._session(bearer).write(agent_steps.set_up, lease)

    async def recall_step(self, bearer: Bearer, lease: Lease, number: int, digest: str) -> RecalledStep:
        return await self._session(bearer).write(agent_steps.recall, lease, number, digest)

    async def record_step(self, bearer: Bearer, lease: Lease, number: int, digest: str, response: str) -> None:
        await self._session(bearer).write(agent_steps.record, lease, number, digest, response)

    async def wait_for_model(self, bearer: Bearer, lease: Lease) -> bool:
        return await self._session(bearer).write(agent_steps.wait_for_model, lease)

    async def account(self, bearer: Bearer, lease: Lease, language: str) -> list[str]:
        return await self._session(bearer).read(speaking(language)(agent_steps.account), lease)

    async def call_tool(self, bearer: Bearer, lease: Lease, call: Call) -> Said:
        session = self._session(bearer)
        enforce(await session.write(ability_calls.charge, lease, call))
        async with self._recording_refusals(session, lease):
            return await session.write(tool_calls.ask, lease, call)

    async def _with_memory(self, bearer: Bearer, transaction: Callable[[MemoryReads], Awaitable[R]]) -> R:
        """Run the transaction. If it needs the memory actor, it ends, and runs again once the result is fetched."""
        reads = MemoryReads()
        while True:
            try:
                return await transaction(reads)
            except NotFetched as wanted:
                reads.add(
                    wanted.key, await wanted.fetch(self._shared.memory, self._shared.credential.bearer, bearer.org)
                )

    @asynccontextmanager
    async def _recording_refusals(self, session: Session, lease: Lease) -> AsyncIterator[None]:
        try:
            yield
        except Refused as refusal:
            self._shared.audit.note(session.org, (await session.caller()).id, "refusal", lease.work, rule=refusal.rule)
            raise
