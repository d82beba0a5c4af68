"""Wakes the callers that wait at the gate, when a commit may have brought them work."""

import asyncio
import time
from collections.abc import Awaitable, Callable, Sequence
from contextlib import suppress
from typing import NamedTuple, TypeVar

from journeyman.graph import watches
from journeyman.graph.commits import Commit
from journeyman.graph.watches import Watch

R = TypeVar("R")


class _Waiter(NamedTuple):
    org: str
    watches: Sequence[Watch]
    loop: asyncio.AbstractEventLoop


class Wakeups:
    def __init__(self) -> None:
        self._waiting: dict[asyncio.Event, _Waiter] = {}
        self._moments: set[float] = set()
        """At which stored work falls due."""

    def hear(self, org: str, commit: Commit) -> None:
        """It may be called from any thread."""
        self._moments |= (moments := set(watches.moments_to_look(commit)))
        for event, waiter in self._waiting.copy().items():
            if waiter.org == org and (moments or any(watch.is_met_by(commit) for watch in waiter.watches)):
                waiter.loop.call_soon_threadsafe(event.set)

    def wake_all(self) -> None:
        for event in self._waiting:
            event.set()

    async def until(
        self,
        org: str,
        watched: Sequence[Watch],
        look: Callable[[], Awaitable[R]],
        wait: float,
        take: Callable[[], Awaitable[R]] | None = None,
    ) -> R:
        """Return the first thing that `look` finds, or its empty result after `wait` seconds.

        After a wake-up there is likely to be something, so `take` is called in its place.
        """
        event, deadline = asyncio.Event(), time.monotonic() + wait
        self._waiting[event] = _Waiter(org, watched, asyncio.get_running_loop())
        try:
            while True:
                attempt = take if take and event.is_set() else look
                event.clear()  # before looking, or a wake-up could slip between
                looked = time.monotonic()
                if (found := await attempt()) or time.monotonic() >= deadline:
                    return found
                self._moments -= {each for each in self._moments.copy() if each < looked - watches.SWEEP}
                coming = (each for each in self._moments.copy() if each > looked)
                with suppress(TimeoutError):
                    async with asyncio.timeout(min(deadline, looked + watches.SWEEP, *coming) - time.monotonic()):
                        await event.wait()
        finally:
            del self._waiting[event]
