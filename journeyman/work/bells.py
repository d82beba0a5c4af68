"""Lets a caller wait for work without polling hard. A missed ring costs a second, and loses nothing."""

import asyncio
from collections.abc import Awaitable, Callable, Hashable
from contextlib import suppress
from typing import TypeVar
from weakref import WeakValueDictionary

R = TypeVar("R")
LOOK_EVERY = 1.0


class Bells:
    def __init__(self) -> None:
        self._waiting: WeakValueDictionary[Hashable, asyncio.Event] = WeakValueDictionary()

    def ring(self, name: Hashable) -> bool:
        """Whether anyone was there to hear it."""
        if bell := self._waiting.pop(name, None):
            bell.set()
        return bell is not None

    async def until(self, name: Hashable, look: Callable[[], Awaitable[R]], wait: float) -> R:
        """The first thing that `look` finds, or its empty result after `wait` seconds."""
        loop = asyncio.get_running_loop()
        deadline = loop.time() + wait
        while True:
            bell = self._waiting.setdefault(name, asyncio.Event())  # before looking, or a ring could slip between
            if (found := await look()) or loop.time() >= deadline:
                return found
            with suppress(TimeoutError):
                await asyncio.wait_for(bell.wait(), min(LOOK_EVERY, deadline - loop.time()))
