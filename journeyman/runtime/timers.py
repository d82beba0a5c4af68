"""Fires the duties, jobs and deadlines that the catalog says are due, and clears old credentials."""

import asyncio
import logging
from collections.abc import Awaitable, Callable

from journeyman.graph.looking import Looking
from journeyman.graph.records.server import SERVER, Tenancy
from journeyman.graph.store import Store, Transaction
from journeyman.mailbox.approvals import deciding
from journeyman.mailbox.feedback import gaps
from journeyman.mailbox.hand_overs import hand_overs
from journeyman.mailbox.jobs import jobs
from journeyman.memory.sessions import pool
from journeyman.memory.verifying import setting
from journeyman.org.auth import credentials
from journeyman.oversight import lifecycle_timers, own_tests
from journeyman.oversight.kill_switch import Stopping
from journeyman.retry import retry_until_available
from journeyman.settings import ChatModel

REST = 1.0
"""Between rounds, or a flood would keep it looking without a break."""

_TIMERS: tuple[tuple[Callable[[Transaction], object], Callable[[Transaction], object]], ...] = (
    (jobs.any_due, jobs.run_due),
    (pool.digest_due, pool.send_digests),
    (deciding.any_due, deciding.run_due),
    (hand_overs.any_due, hand_overs.run_due),
    (gaps.any_due, gaps.run_due),
    (setting.any_due, setting.run_due),
    (credentials.any_expired, credentials.clear_expired),
)
"""For each, what tells whether it is due, and what runs it."""

log = logging.getLogger(__name__)


class Timers:
    def __init__(
        self, store: Store, halt: Callable[[str, Stopping], Awaitable[object]], model: ChatModel | None = None
    ) -> None:
        self._model = model
        self._store = store
        self._halt = halt
        self._turn = asyncio.Lock()

    async def run(self, looking: Looking) -> None:
        while True:
            await asyncio.sleep(REST)
            await looking.next_look()
            await self.catch_up()

    async def catch_up(self) -> None:
        for org in await retry_until_available(lambda: self._store.catalog(SERVER).read(lambda tx: tx.find(Tenancy))):
            try:
                await self._catch_up(org.id)
            except Exception:  # one org's fault must not stop the others' timers
                log.exception("The timers of %s failed, and will be tried again", org.id)

    async def _catch_up(self, org: str) -> None:
        catalog = self._store.catalog(org)
        async with self._turn:  # or a caller could return while another round's halt is under way
            if not await catalog.poll(self._any_due):
                return
            while await catalog.read(lifecycle_timers.any_due):
                if paused := await catalog.write(lifecycle_timers.run_due):
                    await self._halt(org, Stopping(paused))
            for is_due, run in _TIMERS:
                while await catalog.read(is_due):
                    await catalog.write(run)
            if await catalog.read(own_tests.any_due, self._model):
                await catalog.write(own_tests.run_due, self._model)

    def _any_due(self, tx: Transaction) -> bool:
        """Mostly nothing is, and one transaction tells so."""
        others = (is_due(tx) for is_due, _ in _TIMERS)
        return lifecycle_timers.any_due(tx) or any(others) or own_tests.any_due(tx, self._model)
