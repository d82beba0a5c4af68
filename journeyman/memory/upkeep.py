"""What the memory actor does unasked: it lets old items go, clears erased ones from indexes, and redraws pages."""

import asyncio
import logging
from collections import defaultdict
from collections.abc import Awaitable, Callable
from functools import partial
from typing import NamedTuple

from anyio import to_thread

from journeyman.graph import watches
from journeyman.graph.looking import Looking
from journeyman.graph.records.memory import Chore
from journeyman.graph.records.server import SERVER, Tenancy
from journeyman.graph.store import Store, Transaction
from journeyman.inference.models import Models
from journeyman.memory.answering import comparing
from journeyman.memory.erasure import forgetting, retention
from journeyman.memory.feeds import lost_access
from journeyman.memory.knowledge import pages
from journeyman.memory.pipeline.open_indexes import SOURCES, OpenIndexes
from journeyman.memory.precedence import Precedence
from journeyman.outcomes import Unavailable
from journeyman.retry import retry_until_available

REST = 1.0
"""Between rounds, or a flood would keep it looking without a break."""
LONGEST_TURN = 1.0
"""After that the next org's upkeep starts too. All at once, many orgs would hold up the searches."""

log = logging.getLogger(__name__)


class _Task(NamedTuple):
    is_due: Callable[[Transaction], object]
    step: Callable[[], Awaitable[object]]
    repeats: bool = True
    """Until nothing is due. A slow one takes one step in each round, so that it holds up no erasure."""


class Upkeep:
    def __init__(self, store: Store, indexes: OpenIndexes, models: Models, precedence: Precedence) -> None:
        self._store = store
        self._indexes = indexes
        self._models = models
        self._precedence = precedence
        self._looking = Looking()
        self._grouping: defaultdict[str, asyncio.Lock] = defaultdict(asyncio.Lock)

    def nudge(self) -> None:
        """Have it look soon, since a commit may have brought work."""
        self._looking.nudge()

    async def run(self) -> None:
        """Look after a nudge, and at each sweep. An org with a backlog works it off beside the others."""
        under_way: dict[str, asyncio.Task[None]] = {}
        async with asyncio.TaskGroup() as tasks:
            while True:
                for org in await self._orgs():
                    if org not in under_way or under_way[org].done():
                        under_way[org] = tasks.create_task(self._try(org))
                        await asyncio.wait([under_way[org]], timeout=LONGEST_TURN)
                await asyncio.sleep(REST)
                await self._looking.next_look(watches.SWEEP - REST)

    async def do_all(self) -> None:
        for org in await self._orgs():
            await self._try(org)

    async def _orgs(self) -> list[str]:
        server = self._store.catalog(SERVER)
        return [org.id for org in await retry_until_available(lambda: server.read(lambda tx: tx.find(Tenancy)))]

    async def _try(self, org: str) -> None:
        try:
            await self._do(org)
        except Unavailable as outage:
            log.warning("The upkeep of %s waits: %s", org, outage)
        except Exception:  # one org's fault must not stop the others'
            log.exception("The upkeep of %s failed", org)

    async def _do(self, org: str) -> None:
        await self._indexes.replace_lost(org)
        await self._indexes.index(org, SOURCES)
        catalog = self._store.catalog(org)
        tasks = [
            _Task(retention.any_due, partial(catalog.write, retention.let_go)),
            _Task(lost_access.lapsed, partial(catalog.write, lost_access.close_lapsed)),
            _Task(lost_access.due, partial(catalog.write, lost_access.erase_next)),
            _Task(forgetting.unswept, partial(self._sweep, org)),
            _Task(_once_indexed(pages.any_due), partial(catalog.write, pages.draw_next)),
            _Task(_once_indexed(comparing.unchecked), partial(self._compare_some, org), repeats=False),
            _Task(comparing.any_ungrouped, partial(self.group_gaps, org), repeats=False),
        ]
        # Mostly none is due, and one transaction tells so. A task can only make later ones due.
        while tasks := await catalog.poll(partial(_from_the_first_due, tasks=tasks)):
            await tasks[0].step()
            tasks = tasks if tasks[0].repeats else tasks[1:]
            self.nudge()  # for what is left, or has fallen due meanwhile

    async def compare(self, org: str, answer: str) -> None:
        """Compare a verified answer with the rest of memory."""
        catalog, index = self._store.catalog(org), await self._indexes.index(org, SOURCES)
        if found := await catalog.read(comparing.compare, index, self._models, answer):
            await catalog.write(comparing.store, found)

    async def group_gaps(self, org: str) -> None:
        catalog = self._store.catalog(org)
        async with self._grouping[org]:
            while groups := await catalog.read(comparing.group, self._models):
                await catalog.write(comparing.store_groups, groups)

    async def _compare_some(self, org: str) -> None:
        for answer in await self._store.catalog(org).read(comparing.unchecked):
            await self.compare(org, answer)

    async def _sweep(self, org: str) -> None:
        catalog = self._store.catalog(org)
        erased = await catalog.read(forgetting.unswept)
        async with self._precedence.turn(org):
            await self._indexes.remove(org, [id for each in erased for id in each.items])
        await catalog.write(forgetting.mark_swept, erased)
        await to_thread.run_sync(self._store.scrub)


def _from_the_first_due(tx: Transaction, tasks: list[_Task]) -> list[_Task]:
    return next((tasks[at:] for at, task in enumerate(tasks) if task.is_due(tx)), [])


def _once_indexed(is_due: Callable[[Transaction], object]) -> Callable[[Transaction], object]:
    return lambda tx: is_due(tx) and not tx.find(Chore, limit=1)
