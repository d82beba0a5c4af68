"""A connector's sends under way, which the kill switch can cut."""

import asyncio
from collections.abc import Callable, Collection, Coroutine
from typing import Any, TypeVar

from journeyman.graph.records.leases import Lease
from journeyman.mailbox.outbound.outbox import Attempt

R = TypeVar("R")
VOIDED = Attempt("later", "The permit was voided.")
CUT = "The connection was cut by the kill switch."


class Sends:
    def __init__(self) -> None:
        self._void: set[Lease] = set()
        self._under_way: dict[Lease, asyncio.Task[Any]] = {}

    async def cut(self, permits: Collection[Lease]) -> None:
        """Cancel the sends of these permits. When this returns, none is under way, and none will begin."""
        self._void.update(permits)
        if sends := [self._under_way[lease] for lease in permits if lease in self._under_way]:
            for send in sends:
                send.cancel()
            await asyncio.wait(sends)

    def is_void(self, permit: Lease) -> bool:
        return permit in self._void

    async def make(self, permit: Lease, send: Callable[[], Coroutine[Any, Any, R]]) -> R | None:
        """Run a permit's send, and return its result, or None if it was cut."""
        task = self._under_way[permit] = asyncio.create_task(send())
        try:
            await asyncio.wait([task])
        finally:
            self._under_way.pop(permit).cancel()
        return None if task.cancelled() else task.result()
