"""The actor that runs one org's gate."""

import asyncio
import time
from contextlib import suppress
from typing import Any

from anyio import to_thread

from journeyman.actors import remote
from journeyman.actors.gates import is_a_wait
from journeyman.actors.news import Item
from journeyman.actors.shell import Shell, StartOptions
from journeyman.graph.commits import Commit
from journeyman.graph.configured import store_for
from journeyman.graph.store import Store
from journeyman.outcomes import Refused, Unavailable
from journeyman.settings import Settings
from journeyman.tasks import first_to_end
from journeyman.work.gate.gate import Gate


class PolicyActor(Shell):
    serves: Gate

    def __init__(self, options: StartOptions, settings: Settings) -> None:
        super().__init__(options)
        self.store, self._spans = store_for(settings), None
        if settings.otlp_endpoint:  # OpenTelemetry is slow to load
            from journeyman.work.gate.spans import SpanExporter

            self._spans = SpanExporter(settings.otlp_endpoint)
        self.serves = Gate(
            self.credential,
            self.store,
            remote.memory(),
            settings.sender_rate,
            settings.chat_model,
            settings.public_url,
            self._spans,
        )
        self._in_hand, self._last_used = 0, time.monotonic()
        self._falls_asleep = asyncio.Event()

    async def work(self) -> None:
        await first_to_end(self.serves.audit.run(), self._stay_awake())
        if self._spans:
            await to_thread.run_sync(self._spans.close)

    async def _stay_awake(self) -> None:
        with suppress(Unavailable):  # those who wait look again by themselves
            await remote.Remote("memory").shell.news.gate_has_started(self.credential.bearer.org)
        await self._falls_asleep.wait()

    def share_commits(self, store: Store) -> None:
        loop = asyncio.get_running_loop()
        store.on_commit(lambda _, commit: loop.call_soon_threadsafe(self.news.add, Item.of_a_gate(commit)))

    async def hear(self, org: str, commit: Commit) -> None:
        self.serves.wakeups.hear(org, commit)

    async def set_clock(self, days_ahead: float) -> None:
        await super().set_clock(days_ahead)
        self.serves.wakeups.wake_all()

    async def give_way(self) -> None:
        """Its org has no work, so it ends if it has been idle, and has no read left to write to the audit log."""
        is_idle = not self._in_hand and time.monotonic() - self._last_used > self.options.idle_seconds
        if is_idle and self.serves.audit.is_written:
            self._falls_asleep.set()

    async def call(self, method: str, args: tuple[Any, ...]) -> tuple[Any, Refused | Unavailable | None]:
        if self._falls_asleep.is_set():
            return None, remote.NotRunning("The policy actor is going to sleep.")
        if method.startswith("shell.") or is_a_wait(method, args):
            return await super().call(method, args)
        self._in_hand += 1
        try:
            return await super().call(method, args)
        finally:
            self._in_hand, self._last_used = self._in_hand - 1, time.monotonic()
