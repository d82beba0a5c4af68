"""Compares the actors that should run with those that do, and mends the difference."""

import asyncio
import logging
from collections.abc import Awaitable, Callable
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any

import ray
from ray.exceptions import ActorDiedError, RayActorError, RayError
from ray.util.scheduling_strategies import NodeAffinitySchedulingStrategy

from journeyman import clock
from journeyman.actors import remote
from journeyman.actors.news import Item
from journeyman.graph.looking import Looking
from journeyman.graph.records.server import SERVER, Tenancy
from journeyman.graph.store import Store
from journeyman.inference.named_models import NamedModel
from journeyman.logs import Safe
from journeyman.org.auth import credentials
from journeyman.org.auth.credentials import Bearer
from journeyman.org.chat_models.lineups import Lineups
from journeyman.outcomes import Unavailable
from journeyman.retry import retry_until_available
from journeyman.runtime import named_actors, wanted_actors
from journeyman.runtime.actor_config import SHELLS, ActorConfig
from journeyman.runtime.cluster import live_nodes
from journeyman.runtime.placement import ClusterNode, Placement
from journeyman.runtime.wake_scheduler import WakeScheduler
from journeyman.runtime.wanted_actors import MEMORY, ActorStatus, WantedActor
from journeyman.tasks import first_to_end

LOOK_EVERY = 1.0
"""At the cluster's nodes, and while workers wait for a place."""
NEWS_EVERY = 0.25
"""Or a flood would keep it looking without a break."""
PULSE_EVERY = 10.0
LONG_POLL = 30.0
LONGEST_BACKOFF = 30.0
CLOCK_LIMIT = 60.0
CLEAN_UP_LIMIT = 2.0

log = logging.getLogger(__name__)


@dataclass
class Running:
    actor: WantedActor
    task: asyncio.Task[None] = field(init=False)
    handle: Any = None
    credential: str | None = None
    node: str | None = None
    pid: int | None = None
    ending: bool = False
    chat_models: tuple[NamedModel, ...] = ()
    among_orgs: bool = False

    def stop(self) -> None:
        """Cancel the actor's task, only once, so that its clean-up is never cut short."""
        if not self.ending:
            self.ending = True
            self.task.cancel()


class Supervisor:
    def __init__(
        self, store: Store, config: ActorConfig, own: ClusterNode, may_act: Callable[[], Awaitable[object]]
    ) -> None:
        """Set up the supervisor. `may_act` returns once it is certain that no other replica has taken over."""
        self._store = store
        self._config = config
        self._may_act = may_act
        self._classes: dict[str, Any] = {kind: ray.remote(shell) for kind, shell in SHELLS.items()}
        self._running: dict[str, Running] = {}
        self._failed_starts: dict[str, int] = {}
        self._looking, self.timers_looking = Looking(), Looking()
        self._gates_asked: set[str] = set()
        self._among_orgs = False
        self._readers: list[WantedActor] = []
        self.placement = Placement(config.settings, own)
        self.scheduler = WakeScheduler(config.settings.most_awake)
        self.faults: dict[WantedActor, str] = {}

    @property
    def actors(self) -> list[ActorStatus]:
        return [ActorStatus(each.actor, each.pid, each.node) for each in self._all_running]

    @property
    def _all_running(self) -> list[Running]:
        return list(self._running.values())

    def hear(self, news: Item) -> None:
        self._gates_asked |= news.gates
        if not news.is_routine:
            for looking in (self._looking, self.timers_looking):
                looking.nudge(news.soon)
            if (memory := self._running.get(MEMORY.name)) and memory.pid:
                memory.handle.look_for_upkeep.remote()
        elif self.scheduler.waiting or news.workers - {each.actor.holder for each in self._all_running}:
            self._looking.nudge()  # as it does when an actor ends, so one that is just falling asleep isn't missed

    async def run(self) -> None:
        loops = [self._keep_reconciling]
        if self._config.settings.ray_address:
            self.placement.others = await remote.ask_ray(live_nodes)
            loops.append(self._follow_nodes)
        try:
            await first_to_end(*(loop() for loop in loops))
        finally:
            await self._end_all()

    async def _end_all(self) -> None:
        """End every actor, within a time limit: if Ray has ended first, a clean-up would never return."""
        for running in self._all_running:
            running.stop()
        if tasks := [running.task for running in self._all_running]:
            for task in (await asyncio.wait(tasks, timeout=CLEAN_UP_LIMIT))[1]:
                task.cancel()

    async def end(self, name: str) -> None:
        """End an actor, which does nothing more once this returns. If it is still wanted, another takes its place."""
        if named := [each for each in self._all_running if wanted_actors.answers_to(each.actor.name, name)]:
            for running in named:
                running.stop()
            await asyncio.wait([running.task for running in named])

    async def spread_clock(self) -> None:
        """Give every actor this process's clock, and have the memory actor do the upkeep that falls due."""
        await asyncio.gather(*(self._set_clock(each) for each in self._all_running if each.handle is not None))
        self._looking.nudge()
        await remote.memory().do_upkeep()

    async def _set_clock(self, running: Running) -> None:
        try:
            await asyncio.wait_for(running.handle.set_clock.remote(clock.days_ahead()), CLOCK_LIMIT)
        except (RayError, TimeoutError) as fault:  # its successor starts with the right time
            log.info("%s is ended, since it didn't take the new time (%s).", running.actor.name, type(fault).__name__)
            running.stop()
            await asyncio.wait([running.task])

    async def _keep_reconciling(self) -> None:
        while True:
            self._reconcile(await retry_until_available(self._wanted))
            await self._looking.next_look(LOOK_EVERY if self.scheduler.waiting else None)

    async def _follow_news(self, handle: Any) -> None:
        while True:
            self.hear(await handle.collect_news.remote())
            await asyncio.sleep(NEWS_EVERY)

    async def _follow_queue(self, memory: Running) -> None:
        """Want more readers while requests wait at the memory actor. Each ends by itself once it is idle."""
        while True:
            asked = await memory.handle.readers_wanted.remote(0 if self._readers else LONG_POLL)
            readers = wanted_actors.readers(min(asked, self.placement.room_for_readers(memory.node)))
            if readers != self._readers:
                self._readers = readers
                self._looking.nudge()

    async def _follow_nodes(self) -> None:
        while True:
            await asyncio.sleep(LOOK_EVERY)
            self.placement.others = await remote.ask_ray(live_nodes)

    async def _wanted(self) -> list[WantedActor]:
        wanted, orgs = [MEMORY, *self._readers], await self._store.catalog(SERVER).read(lambda tx: tx.find(Tenancy))
        self._among_orgs, asked, self._gates_asked = len(orgs) > 1, self._gates_asked, set()
        for org in orgs:
            supervision = WantedActor("policy", org.id, "supervisor", "supervision")
            try:
                wanted += await self._store.catalog(org.id).poll(
                    wanted_actors.wanted, self.placement.room_for_extractors, org.id in asked or len(orgs) == 1
                )
                await self._end_those_with_old_models(org.id)
                self.faults.pop(supervision, None)
            except Exception as error:  # one org's fault must not stop the others, nor end its own actors
                is_outage = isinstance(error, Unavailable)
                if supervision not in self.faults:
                    level = logging.WARNING if is_outage else logging.ERROR
                    log.log(level, "Can't tell which actors %s needs: %s", org.id, error, exc_info=not is_outage)
                self.faults[supervision] = str(error) if is_outage else repr(error)
                wanted += [each.actor for each in self.actors if each.actor.org == org.id]
        return [replace(actor, among_orgs=len(orgs) > 1) if actor.goes_where_admins_say else actor for actor in wanted]

    async def _end_those_with_old_models(self, org: str) -> None:
        """End each actor whose chat models have changed. If it has work, its successor takes that up."""
        started = [each for each in self._all_running if each.actor.org == org and each.actor.calls_models and each.pid]
        if not started:
            return
        lineups = await self._store.catalog(org).read(Lineups, self._config.settings.chat_model)
        for running in started:
            held, due = running.chat_models, lineups.of(running.actor.holder)
            reaches_too_far = running.among_orgs != self._among_orgs and any(each.by_admin for each in held)
            if reaches_too_far or [(m.id, m.edition) for m in held] != [(m.id, m.edition) for m in due]:
                running.stop()

    def _reconcile(self, wanted: list[WantedActor]) -> None:
        needed, running_for = set(wanted), {each.actor: each for each in self._all_running}
        for actor in [actor for actor in self.faults if actor not in needed and actor.holder != "supervisor"]:
            del self.faults[actor]
        workers, awake = ([actor for actor in each if actor.kind == "worker"] for each in (wanted, list(running_for)))
        plan = self.scheduler.plan(asyncio.get_running_loop().time(), workers, awake)
        for actor in [
            *plan.end,
            *(actor for actor in running_for if actor.kind == "connector" and actor not in needed),
        ]:
            running_for[actor].stop()
        idle_gates = [actor for actor in running_for if actor.kind == "policy" and actor not in needed]
        for running in (running_for[actor] for actor in (*plan.give_way, *idle_gates)):
            if running.handle is not None:
                running.handle.give_way.remote()
            elif running.actor.kind == "worker":  # it is waiting after a failed start
                running.stop()
        for actor in [*(actor for actor in wanted if actor.kind != "worker"), *plan.wake]:
            if actor.name not in self._running:
                running = self._running[actor.name] = Running(actor)
                running.task = asyncio.create_task(self._supervise(running))
                running.task.add_done_callback(partial(self._forget, actor.name))

    def _forget(self, name: str, task: asyncio.Task[None]) -> None:
        del self._running[name]
        if not task.cancelled() and task.exception():
            log.error("Supervising %s failed", Safe(name), exc_info=task.exception())
        else:
            self._looking.nudge()

    async def _supervise(self, running: Running) -> None:
        """Start one actor, wait for its end, and clean up after it."""
        actor, loop = running.actor, asyncio.get_running_loop()
        if failed_starts := self._failed_starts.get(actor.name, 0):
            await asyncio.sleep(min(0.1 * 2 ** min(failed_starts, 10), LONGEST_BACKOFF))
        started = loop.time()
        try:
            await self._start_and_watch(running)
            self._failed_starts.pop(actor.name, None)
        except (RayError, Unavailable) as fault:
            if isinstance(fault, RayActorError) and "ray.kill" in str(fault):  # by another replica, on purpose
                return
            died = isinstance(fault, RayActorError) and running.pid
            why = self.faults[actor] = "Its process ended." if died else str(fault).strip().splitlines()[-1]
            self._failed_starts[actor.name] = failed_starts + 1 if not running.pid or loop.time() - started < 3 else 0
            told = Safe(actor.kind), actor.label, Safe(why) if died else fault
            log.warning("The %s actor %s will be restarted: %s", *told, extra={"actor": actor.name})
        finally:
            running.pid, running.ending = None, True
            await self._clean_up(running)

    async def _start_and_watch(self, running: Running) -> None:
        actor = running.actor
        await self._may_act()
        running.among_orgs = self._among_orgs if actor.calls_models else actor.among_orgs
        placed = replace(actor, among_orgs=running.among_orgs)
        arguments = await self._store.catalog(actor.org).write(self._config.arguments, placed)
        if arguments is None:
            return
        options, *rest = arguments
        running.credential, running.chat_models = Bearer(options.token).part("id"), options.chat_models
        await self._may_act()
        running.node = self.placement.node_for(actor, ((each.actor, each.node) for each in self._all_running)).id
        actor_class = self._classes[actor.shell].options(
            name=actor.name,
            num_cpus=0,
            max_restarts=0,  # a successor needs a new credential, which only the supervisor can give
            max_concurrency=10_000,
            scheduling_strategy=NodeAffinitySchedulingStrategy(running.node, soft=False),
        )
        try:
            # The clock is read as the handle is made, so that no move can fall between the two.
            running.handle = actor_class.remote(replace(options, days_ahead=clock.days_ahead()), *rest)
        except ValueError as error:
            await named_actors.end(actor.name)
            raise Unavailable("Its predecessor still held the name.") from error
        running.pid = await running.handle.pid.remote()
        self.faults.pop(actor, None)
        silence = self._config.settings.silence_seconds
        news = [self._follow_news(running.handle)] if actor.kind in ("policy", "memory") else []
        news += [self._follow_queue(running)] if actor == MEMORY else []
        await first_to_end(
            _run(running.handle, actor), *map(_while_alive, [_watch_pulse(running.handle, silence), *news])
        )

    async def _clean_up(self, running: Running) -> None:
        """Kill an actor and withdraw its credential. Its name isn't used: another leader's actor may have it."""
        if running.handle is not None:
            await named_actors.kill(running.handle)
        try:
            if running.credential:
                await self._store.catalog(running.actor.org).write(credentials.withdraw, [running.credential])
        except Unavailable as outage:
            log.warning("The credential of %s is left to expire: %s", running.actor.label, outage)


async def _run(handle: Any, actor: WantedActor) -> None:
    refusal = await handle.run.remote()
    # An org's actor loses its credential when it is stopped on purpose.
    if refusal and (actor.org == SERVER or actor.kind == "policy" or refusal.rule not in ("credential", "kill-switch")):
        raise Unavailable(f"It was refused ({refusal.rule}): {refusal}")


async def _while_alive(watching: Awaitable[None]) -> None:
    """Leave it to `_run` to report an actor's death, which every call to it meets at once."""
    with suppress(ActorDiedError):
        await watching
    await asyncio.Event().wait()


async def _watch_pulse(handle: Any, silence: float) -> None:
    while True:
        await asyncio.sleep(min(PULSE_EVERY, silence / 10))
        try:
            async with asyncio.timeout(silence):
                await handle.pulse.remote()
        except TimeoutError as error:
            raise Unavailable("It stopped answering.") from error
