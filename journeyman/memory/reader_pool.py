"""The memory actor's queue of searches and answers, and the readers that take them."""

import asyncio
import logging
from collections import Counter, deque
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field
from math import ceil

from anyio import move_on_after

from journeyman.logs import Safe
from journeyman.memory.reading import Read, Result, Search
from journeyman.outcomes import Unavailable

PATIENCE = 0.5
"""Seconds. A queue that is gone by then is not worth a new process."""
MOST_WAITING = 200
"""Of one org's searches, and as many of its answers. Whoever is turned away tries again: a worker does so itself."""
LONGEST_WAIT = 20.0
"""Seconds. Soon after that a person has given up, and their answer would only hold up those who still wait."""
BUSY = "Too many searches and questions are waiting. Try again shortly, or add nodes for more readers."

log = logging.getLogger(__name__)


@dataclass(eq=False)
class _Reader:
    name: str
    places: int
    """For searches, and as many again for answers. So a search, which is quick, never waits for an answer."""
    in_hand: Counter[bool] = field(default_factory=Counter)
    """How many it has of each, by whether they are searches."""
    last_used: float = 0.0
    dropped: asyncio.Event = field(default_factory=asyncio.Event)


@dataclass(eq=False)
class _Waiting:
    failed: set[str]
    """The readers that have had this request, and gave no answer."""
    turn: asyncio.Future[_Reader]


class ReaderPool:
    def __init__(self, places: int) -> None:
        """Set up the pool with its first reader, which is this process."""
        self._own = _Reader("memory", places)
        self._others: dict[_Reader, Callable[[Read], Awaitable[Result]]] = {}
        self._waiting: dict[tuple[str, bool], deque[_Waiting]] = {}
        """By org, and by whether they are searches. The queue that was served last stands last."""
        self._running: Counter[tuple[str, bool]] = Counter()
        self._crowded = asyncio.Event()

    async def run(self, read: Read, here: Callable[[], Awaitable[Result]]) -> Result:
        """Wait for a place, and have the request read there. If another process fails at it, it goes to the next.

        Raises Unavailable if the org's queue is full, or if no place comes free in time.
        """
        queue, failed = (read.org, isinstance(read.what, Search)), set[str]()
        if len(self._waiting.get(queue, ())) >= MOST_WAITING:
            raise Unavailable(BUSY)
        while True:
            waiting = _Waiting(failed, asyncio.get_running_loop().create_future())
            line = self._waiting.setdefault(queue, deque())
            (line.appendleft if failed else line.append)(waiting)
            self._hand_out()
            try:
                with move_on_after(LONGEST_WAIT):
                    await asyncio.shield(waiting.turn)
                if not waiting.turn.done():
                    raise Unavailable(BUSY)
                reader = waiting.turn.result()
                if reader is self._own:
                    return await here()
                try:
                    if send := self._others.get(reader):
                        return await send(read)
                except Unavailable as outage:
                    log.warning("A request goes to another reader than %s: %s", Safe(reader.name), outage)
                    failed.add(reader.name)
                    self._drop(reader)
            finally:
                self._leave(queue, waiting)

    async def lend(self, name: str, places: int, idle: float, send: Callable[[Read], Awaitable[Result]]) -> None:
        """Give requests to another reader until it has had none for `idle` seconds. Raises Unavailable if it fails."""
        for predecessor in [each for each in self._others if each.name == name]:
            self._drop(predecessor)
        now = asyncio.get_running_loop().time
        reader = _Reader(name, places, last_used=now())
        self._others[reader] = send
        log.info("%s has joined the readers.", Safe(name))
        self._hand_out()
        try:
            while (left := idle if reader.in_hand.total() else reader.last_used + idle - now()) > 0:
                with move_on_after(left):
                    await reader.dropped.wait()
                    raise Unavailable(f"{name} gave no answer, and has to join the readers again.")
        finally:
            self._drop(reader)

    async def readers_wanted(self, wait: float) -> int:
        """Say how many other readers there should be, as soon as requests wait. It is zero if none has to."""
        with move_on_after(wait):
            await self._crowded.wait()
        await asyncio.sleep(PATIENCE)
        waiting = sum(map(len, self._waiting.values()))
        return len(self._others) + ceil(waiting / self._own.places) if waiting else 0

    def _drop(self, reader: _Reader) -> None:
        self._others.pop(reader, None)
        reader.dropped.set()

    def _leave(self, queue: tuple[str, bool], waiting: _Waiting) -> None:
        if waiting.turn.done():
            reader = waiting.turn.result()
            reader.in_hand[queue[1]] -= 1
            reader.last_used = asyncio.get_running_loop().time()
            self._running[queue] -= 1
        else:
            self._take_out(queue, waiting)
        self._hand_out()

    def _hand_out(self) -> None:
        """Fill the free places. The org that has the fewest goes first, and orgs with as many take turns."""
        while found := self._next():
            queue, waiting, reader = found
            self._take_out(queue, waiting)
            reader.in_hand[queue[1]] += 1
            self._running[queue] += 1
            waiting.turn.set_result(reader)
        (self._crowded.set if self._waiting else self._crowded.clear)()

    def _next(self) -> tuple[tuple[str, bool], _Waiting, _Reader] | None:
        for queue in sorted(self._waiting, key=self._running.__getitem__):
            # Always in the same order, so that the last readers fall idle when fewer will do.
            for reader in (self._own, *self._others):
                if reader.in_hand[queue[1]] < reader.places:
                    for waiting in self._waiting[queue]:
                        if reader.name not in waiting.failed:
                            return queue, waiting, reader
        return None

    def _take_out(self, queue: tuple[str, bool], waiting: _Waiting) -> None:
        line = self._waiting.pop(queue)
        line.remove(waiting)
        if line:
            self._waiting[queue] = line
