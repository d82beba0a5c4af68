"""Compares the actors that should run with those that do, and mends the difference."""

import asyncio
import logging
from collections.abc import Awaitable, Callable
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any

import ray
from ray.exceptions import RayActorError, RayError
from ray.util.scheduling_strategies import NodeAffinitySchedulingStrategy

from journeyman import clock
from journeyman.actors import remote
from journeyman.graph.records.server import SERVER, Tenancy
from journeyman.graph.store import Store
from journeyman.logs import Safe
from journeyman.org.auth import credentials
from journeyman.org.auth.credentials import Bearer
from journeyman.outcomes import Unavailable
from journeyman.retry import retry_until_available
from journeyman.runtime import named_actors, wanted_actors
from journeyman.runtime.actor_config import SHELLS, ActorConfig
from journeyman.runtime.cluster import live_nodes
from journeyman.runtime.placement import ClusterNode, Placement
from journeyman.runtime.wake_scheduler import WakeScheduler
from journeyman.runtime.wanted_actors import MEMORY, POLICY, ActorStatus, WantedActor
from journeyman.tasks import first_to_end

LOOK_EVERY = 1.0
NEWS_EVERY = 0.25
"""Or a flood would keep it looking without a break."""
PULSE_EVERY = 10.0
LONGEST_BACKOFF = 30.0
CLOCK_LIMIT = 60.0
LAST_BURIALS = 2.0

log = logging.getLogger(__name__)


@dataclass
class Running:
    post: WantedActor
    task: asyncio.Task[None] = field(init=False)
    handle: Any = None
    credential: str | None = None
    node: str | None = None
    pid: int | None = None
    ending: bool = False

    def stop(self) -> None:
        """Cancel the actor's task, only once, so that its clean-up is never cut short."""
        if not self.ending:
            self.ending = True
            self.task.cancel()


class Supervisor:
    def __init__(
        self, store: Store, outfitter: ActorConfig, own: ClusterNode, may_act: Callable[[], Awaitable[object]]
    ) -> None:
        """Set up the supervisor. `may_act` returns once it is certain that no other replica has taken over."""
        self._store = store
        self._outfitter = outfitter
        self._may_act = may_act
        self._classes: dict[str, Any] = {kind: ray.remote(shell) for kind, shell in SHELLS.items()}
        self._running: dict[str, Running] = {}
        self._false_starts: dict[str, int] = {}
        self._nudged = asyncio.Event()
        self.placement = Placement(outfitter.settings, own)
        self.rota = WakeScheduler(outfitter.settings.most_awake)
        self.faults: dict[WantedActor, str] = {}

    @property
    def actors(self) -> list[ActorStatus]:
        return [ActorStatus(each.post, each.pid, each.node) for each in self._lives]

    @property
    def _lives(self) -> list[Running]:
        return list(self._running.values())

    def nudge(self) -> None:
        self._nudged.set()

    async def run(self) -> None:
        loops = [self._keep_reconciling, self._follow_news]
        if self._outfitter.settings.ray_address:
            self.placement.others = await named_actors.ask_ray(live_nodes)
            loops.append(self._follow_nodes)
        try:
            await first_to_end(*(loop() for loop in loops))
        finally:
            await self._end_all()

    async def _end_all(self) -> None:
        """End every actor, within a time limit: if Ray has ended first, a clean-up would never return."""
        for running in self._lives:
            running.stop()
        if tasks := [running.task for running in self._lives]:
            for task in (await asyncio.wait(tasks, timeout=LAST_BURIALS))[1]:
                task.cancel()

    async def end(self, name: str) -> None:
        """End an actor, which does nothing more once this returns. If it is still wanted, another takes its place."""
        if named := [each for each in self._lives if wanted_actors.answers_to(each.post.name, name)]:
            for running in named:
                running.stop()
            await asyncio.wait([running.task for running in named])

    async def spread_clock(self) -> None:
        """Give every actor this process's clock, and have the memory actor do the upkeep that falls due."""
        await asyncio.gather(*(self._set_clock(each) for each in self._lives if each.handle is not None))
        self.nudge()
        await remote.memory().do_upkeep()

    async def _set_clock(self, running: Running) -> None:
        try:
            await asyncio.wait_for(running.handle.set_clock.remote(clock.days_ahead()), CLOCK_LIMIT)
        except (RayError, TimeoutError) as fault:  # its successor starts with the right time
            log.info("%s is ended, since it didn't take the new time (%s).", running.post.name, type(fault).__name__)
            running.stop()
            await asyncio.wait([running.task])

    async def _keep_reconciling(self) -> None:
        while True:
            self._nudged.clear()
            self._reconcile(await retry_until_available(self._wanted))
            with suppress(TimeoutError):
                await asyncio.wait_for(self._nudged.wait(), LOOK_EVERY)

    async def _follow_news(self) -> None:
        gate, seen = remote.gate(), 0
        while True:
            # While the policy actor is being restarted, the regular look covers the gap.
            seen = await retry_until_available(partial(gate.news, seen, 30))
            self.nudge()
            await asyncio.sleep(NEWS_EVERY)

    async def _follow_nodes(self) -> None:
        while True:
            await asyncio.sleep(LOOK_EVERY)
            self.placement.others = await named_actors.ask_ray(live_nodes)

    async def _wanted(self) -> list[WantedActor]:
        wanted, orgs = [POLICY, MEMORY], await self._store.catalog(SERVER).read(lambda tx: tx.find(Tenancy))
        for org in orgs:
            supervision = WantedActor("policy", org.id, "supervisor", "supervision")
            try:
                wanted += await self._store.catalog(org.id).read(
                    wanted_actors.wanted, self.placement.room_for_extractors
                )
                self.faults.pop(supervision, None)
            except Exception as error:  # one org's fault must not stop the others, nor end its own actors
                is_outage = isinstance(error, Unavailable)
                if supervision not in self.faults:
                    level = logging.WARNING if is_outage else logging.ERROR
                    log.log(level, "Can't tell which actors %s needs: %s", org.id, error, exc_info=not is_outage)
                self.faults[supervision] = str(error) if is_outage else repr(error)
                wanted += [each.post for each in self.actors if each.post.org == org.id]
        return [replace(post, among_orgs=len(orgs) > 1) if post.goes_where_admins_say else post for post in wanted]

    def _reconcile(self, wanted: list[WantedActor]) -> None:
        needed, lives = set(wanted), {each.post: each for each in self._lives}
        for post in [post for post in self.faults if post not in needed and post.holder != "supervisor"]:
            del self.faults[post]
        workers, awake = ([post for post in each if post.kind == "worker"] for each in (wanted, list(lives)))
        plan = self.rota.plan(asyncio.get_running_loop().time(), workers, awake)
        for post in [*plan.end, *(post for post in lives if post.kind == "connector" and post not in needed)]:
            lives[post].stop()
        for running in (lives[post] for post in plan.give_way):
            if running.handle is None:  # it is waiting out a false start
                running.stop()
            else:
                running.handle.give_way.remote()
        for post in [*(post for post in wanted if post.kind != "worker"), *plan.wake]:
            if post.name not in self._running:
                running = self._running[post.name] = Running(post)
                running.task = asyncio.create_task(self._see_through(running))
                running.task.add_done_callback(partial(self._forget, post.name))

    def _forget(self, name: str, task: asyncio.Task[None]) -> None:
        del self._running[name]
        if not task.cancelled() and task.exception():
            log.error("Supervising %s failed", Safe(name), exc_info=task.exception())
        else:
            self.nudge()

    async def _see_through(self, running: Running) -> None:
        """Start one actor, wait for its end, and clean up after it."""
        post, loop = running.post, asyncio.get_running_loop()
        if false_starts := self._false_starts.get(post.name, 0):
            await asyncio.sleep(min(0.1 * 2 ** min(false_starts, 10), LONGEST_BACKOFF))
        born = loop.time()
        try:
            await self._live(running)
            self._false_starts.pop(post.name, None)
        except (RayError, Unavailable) as fault:
            if isinstance(fault, RayActorError) and "ray.kill" in str(fault):  # by another replica, on purpose
                return
            died = isinstance(fault, RayActorError) and running.pid
            why = self.faults[post] = "Its process ended." if died else str(fault).strip().splitlines()[-1]
            self._false_starts[post.name] = false_starts + 1 if not running.pid or loop.time() - born < 3 else 0
            told = Safe(post.kind), post.label, Safe(why) if died else fault
            log.warning("The %s actor %s will be restarted: %s", *told, extra={"actor": post.name})
        finally:
            running.pid, running.ending = None, True
            await self._bury(running)

    async def _live(self, running: Running) -> None:
        post = running.post
        await self._may_act()
        arguments = await self._store.catalog(post.org).write(self._outfitter.arguments, post)
        if arguments is None:
            return
        orders, *outfit = arguments
        running.credential = Bearer(orders.token).part("id")
        await self._may_act()
        running.node = self.placement.node_for(post, ((each.post, each.node) for each in self._lives)).id
        options = self._classes[post.shell].options(
            name=post.name,
            num_cpus=0,
            max_restarts=0,  # a successor needs a new credential, which only the supervisor can give
            max_concurrency=10_000,
            scheduling_strategy=NodeAffinitySchedulingStrategy(running.node, soft=False),
        )
        try:
            # The clock is read as the handle is made, so that no move can fall between the two.
            running.handle = options.remote(replace(orders, days_ahead=clock.days_ahead()), *outfit)
        except ValueError as error:
            await named_actors.end(post.name)
            raise Unavailable("Its predecessor still held the name.") from error
        running.pid = await running.handle.pid.remote()
        self.faults.pop(post, None)
        silence = self._outfitter.settings.silence_seconds
        await first_to_end(_run(running.handle, post), _watch_pulse(running.handle, silence))

    async def _bury(self, running: Running) -> None:
        """Kill an actor and withdraw its credential. Its name isn't used: another leader's actor may have it."""
        if running.handle is not None:
            await named_actors.kill(running.handle)
        try:
            if running.credential:
                await self._store.catalog(running.post.org).write(credentials.withdraw, [running.credential])
        except Unavailable as outage:
            log.warning("The credential of %s is left to expire: %s", running.post.label, outage)


async def _run(handle: Any, post: WantedActor) -> None:
    refusal = await handle.run.remote()
    # An org's actor loses its credential when it is stopped on purpose.
    if refusal and (post.org == SERVER or refusal.rule not in ("credential", "kill-switch")):
        raise Unavailable(f"It was refused ({refusal.rule}): {refusal}")


async def _watch_pulse(handle: Any, silence: float) -> None:
    while True:
        await asyncio.sleep(min(PULSE_EVERY, silence / 10))
        try:
            await asyncio.wait_for(handle.pulse.remote(), silence)
        except TimeoutError as error:
            raise Unavailable("It stopped answering.") from error
