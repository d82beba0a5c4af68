"""Lets a caller wait for work without polling hard. A missed ring costs a second, and loses nothing."""

import asyncio
from collections.abc import Awaitable, Callable, Hashable
from contextlib import suppress
from typing import TypeVar

R = TypeVar("R")
LOOK_EVERY = 1.0


class Bells:
    def __init__(self) -> None:
        self._waiting: dict[Hashable, set[asyncio.Event]] = {}

    def ring(self, name: Hashable) -> bool:
        """Whether anyone was there to hear it."""
        for bell in self._waiting.get(name, ()):
            bell.set()
        return name in self._waiting

    async def until(self, name: Hashable, look: Callable[[], Awaitable[R]], wait: float) -> R:
        """The first thing that `look` finds, or its empty result after `wait` seconds."""
        loop, bell = asyncio.get_running_loop(), asyncio.Event()
        deadline = loop.time() + wait
        self._waiting.setdefault(name, set()).add(bell)
        try:
            while True:
                bell.clear()  # before looking, or a ring could slip between
                if (found := await look()) or loop.time() >= deadline:
                    return found
                with suppress(TimeoutError):
                    await asyncio.wait_for(bell.wait(), min(LOOK_EVERY, deadline - loop.time()))
        finally:
            self._waiting[name].discard(bell)
            if not self._waiting[name]:
                del self._waiting[name]
