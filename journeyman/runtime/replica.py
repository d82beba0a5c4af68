"""One copy of the service. It supervises while it holds the lease, and otherwise shows what the leader publishes."""

import asyncio
import logging
from collections.abc import Awaitable, Callable
from contextlib import suppress
from dataclasses import asdict

from journeyman.actors.news import Item
from journeyman.actors.remote import Remote
from journeyman.graph.looking import Looking
from journeyman.graph.records.memory import IndexStamp
from journeyman.graph.records.server import SERVER, Leader, RosterLine, Tenancy
from journeyman.graph.store import Store, Transaction
from journeyman.outcomes import Unavailable
from journeyman.retry import retry_until_available
from journeyman.runtime import leadership, named_actors
from journeyman.runtime.leadership import LeaderCandidate
from journeyman.runtime.supervisor import Supervisor
from journeyman.runtime.wanted_actors import MEMORY, ActorStatus, WantedActor
from journeyman.tasks import first_to_end

LOOK_EVERY = 0.5
RESIGN_LIMIT = 2.0
_SUPERVISION = WantedActor("policy", SERVER, "supervisor", "supervision")

log = logging.getLogger(__name__)

MayAct = Callable[[], Awaitable[object]]


class Replica:
    def __init__(
        self, store: Store, candidate: LeaderCandidate, appoint: Callable[[MayAct], Supervisor], *, own_index: bool
    ) -> None:
        self._store = store
        self._catalog = store.catalog(SERVER)
        self._candidate = candidate
        self._appoint = appoint
        self._own_index = own_index
        self._leader: Leader | None = None
        self._memory = Remote("memory")
        self._sure_until = 0.0
        self._stopping = self._has_been_ready = False
        self.supervisor: Supervisor | None = None

    @property
    def leading(self) -> bool:
        return self.supervisor is not None

    @property
    def generation(self) -> int:
        return self._leader.generation if self._leader else 0

    @property
    def actors(self) -> list[ActorStatus]:
        if self.supervisor:
            return self.supervisor.actors
        return [
            ActorStatus(WantedActor(**line.post), line.pid, line.node) for line in self._published if line.fault is None
        ]

    @property
    def faults(self) -> dict[WantedActor, str]:
        if self.supervisor:
            return self.supervisor.faults
        if self._leader and self._leader.cluster != self._candidate.cluster:
            return {_SUPERVISION: "A server on another Ray cluster leads. Replicas need the same `ray_address`."}
        return {WantedActor(**line.post): line.fault for line in self._published if line.fault is not None}

    @property
    def ready(self) -> bool:
        """Whether the memory actor runs, and a gate has started. After that, a call waits for its org's gate."""
        gates = [each.pid for each in self.actors if each.actor.kind == "policy"]
        has_memory = any(each.actor == MEMORY and each.pid for each in self.actors)
        self._has_been_ready |= has_memory and (any(gates) or not gates)
        return has_memory and self._has_been_ready

    @property
    def _published(self) -> tuple[RosterLine, ...]:
        leader = self._leader
        in_reach = leader and not leadership.has_lapsed(leader) and leader.cluster == self._candidate.cluster
        return leader.roster if leader and in_reach else ()

    async def tell(self, news: Item) -> None:
        """Pass news to the supervisor, whichever replica runs it."""
        if self.supervisor:
            self.supervisor.hear(news)
        else:
            await self._memory.shell.news.tell(news)

    async def end(self, name: str) -> None:
        """End an actor, which does nothing more once this returns. If it is still wanted, another takes its place."""
        supervisor = self.supervisor
        if supervisor:
            await supervisor.end(name)
        if not (supervisor and self._is_sure()):
            await named_actors.end(name)

    async def spread_clock(self) -> None:
        if self.supervisor is None:
            raise Unavailable("This server doesn't supervise just now.")
        await self.supervisor.spread_clock()

    def wind_down(self) -> None:
        """Start no more actors."""
        self._stopping = True

    async def run(self, duties: Callable[[Looking], Awaitable[object]]) -> None:
        """Compete for the lease, and while leading run the supervisor and the `duties`."""
        self._leader = await retry_until_available(
            lambda: self._catalog.write(leadership.claim, self._candidate, just_started=True)
        )
        while True:
            if self._leader and self._leader.replica == self._candidate.id:
                await self._lead(self._leader, duties)
            await asyncio.sleep(LOOK_EVERY)
            self._leader = await retry_until_available(self._look)

    async def _look(self) -> Leader | None:
        leader = await self._catalog.read(leadership.current)
        if leadership.has_lapsed(leader) and not self._stopping:
            return await self._catalog.write(leadership.claim, self._candidate)
        return leader

    async def _lead(self, lease: Leader, duties: Callable[[Looking], Awaitable[object]]) -> None:
        log.info("This replica leads, in generation %d.", lease.generation)
        supervisor = self.supervisor = self._appoint(self._until_sure)
        try:
            await first_to_end(
                self._keep_lease(lease, supervisor),
                self._supervise(lease, supervisor),
                duties(supervisor.timers_looking),
            )
            log.warning("Another replica has taken over.")
        finally:
            self.supervisor, self._sure_until = None, 0.0
            with suppress(Unavailable, TimeoutError):  # then it lapses by itself
                async with asyncio.timeout(RESIGN_LIMIT):
                    await self._catalog.write(leadership.resign, self._candidate, lease.generation)

    async def _supervise(self, lease: Leader, supervisor: Supervisor) -> None:
        await self._until_sure()
        await named_actors.end_all()  # a frozen leader's actors live on, and hold the names
        if self._own_index and lease.indexed_in != lease.home:
            await retry_until_available(lambda: self._disown_indexes(lease))
        await supervisor.run()

    async def _disown_indexes(self, lease: Leader) -> None:
        """Mark this home's indexes as outdated, since they missed all that happened under another leader."""
        for org in await self._catalog.read(lambda tx: tx.find(Tenancy)):
            await self._store.catalog(org.id).write(_drop_stamps)
        await self._catalog.write(leadership.note_indexed_here, self._candidate, lease.generation)

    async def _keep_lease(self, lease: Leader, supervisor: Supervisor) -> None:
        """Renew the lease until another leads. An outage of the catalog ends nothing, since nobody could take over."""
        loop, term = asyncio.get_running_loop(), self._candidate.term.total_seconds()
        while True:
            roster, began = _status_lines(supervisor), loop.time()
            if roster != lease.roster or self._sure_until - began < term * 0.7:
                with suppress(Unavailable):  # the supervisor reports it
                    renewed = await self._catalog.write(leadership.renew, self._candidate, lease.generation, roster)
                    self._leader = renewed
                    if renewed is None:
                        return
                    lease, self._sure_until = renewed, began + term
            await asyncio.sleep(min(LOOK_EVERY, term / 10))

    def _is_sure(self) -> bool:
        """Tell whether the lease surely holds, by this process's own clock, which ran on while it was frozen."""
        return asyncio.get_running_loop().time() < self._sure_until

    async def _until_sure(self) -> None:
        while self._stopping or not self._is_sure():  # noqa: ASYNC110
            await asyncio.sleep(0.02)


def _status_lines(supervisor: Supervisor) -> tuple[RosterLine, ...]:
    actors = [RosterLine(post=asdict(each.actor), pid=each.pid, node=each.node) for each in supervisor.actors]
    return (*actors, *(RosterLine(post=asdict(actor), fault=why) for actor, why in supervisor.faults.items()))


def _drop_stamps(tx: Transaction) -> None:
    tx.delete([stamp.id for stamp in tx.find(IndexStamp)])
