"""Wakes the callers that wait at the gate for work. A missed wake-up costs a second, and loses nothing."""

import asyncio
from collections.abc import Awaitable, Callable, Hashable, Sequence
from contextlib import suppress
from typing import TypeVar

R = TypeVar("R")
LOOK_EVERY = 1.0
_ANNOUNCEMENT = "announcement"


class Wakeups:
    def __init__(self) -> None:
        self._waiting: dict[Hashable, set[asyncio.Event]] = {}
        self._announced = 0

    def wake(self, name: Hashable) -> bool:
        """Wake those who wait under this name, and return whether there were any."""
        for event in self._waiting.get(name, ()):
            event.set()
        return name in self._waiting

    def announce(self, org: str, workers: Sequence[str] = ()) -> None:
        """Wake all for whom a new message may mean work, and the supervisor."""
        self._announced += 1
        for name in (*workers, _ANNOUNCEMENT, (org, "sources"), (org, "outbox")):
            self.wake(name)

    async def next_announcement(self, seen: int, wait: float) -> int:
        """Return the number of announcements so far, once it differs from `seen` or `wait` seconds have passed."""

        async def changed() -> bool:
            return self._announced != seen

        await self.until(_ANNOUNCEMENT, changed, wait)
        return self._announced

    async def until(self, name: Hashable, look: Callable[[], Awaitable[R]], wait: float) -> R:
        """Return the first thing that `look` finds, or its empty result after `wait` seconds."""
        loop, event = asyncio.get_running_loop(), asyncio.Event()
        deadline = loop.time() + wait
        self._waiting.setdefault(name, set()).add(event)
        try:
            while True:
                event.clear()  # before looking, or a wake-up could slip between
                if (found := await look()) or loop.time() >= deadline:
                    return found
                with suppress(TimeoutError):
                    await asyncio.wait_for(event.wait(), min(LOOK_EVERY, deadline - loop.time()))
        finally:
            self._waiting[name].discard(event)
            if not self._waiting[name]:
                del self._waiting[name]
