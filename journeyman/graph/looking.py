"""Paces a loop that looks at the catalog: when there is news, when stored work falls due, and at each sweep."""

import asyncio
from collections.abc import Iterable
from contextlib import suppress

from journeyman.graph import watches


class Looking:
    def __init__(self) -> None:
        self._nudged = asyncio.Event()

    def nudge(self, soon: Iterable[float] = ()) -> None:
        """Have the loop look now, and again after each of these numbers of seconds."""
        self._nudged.set()
        for seconds in soon:
            asyncio.get_running_loop().call_later(seconds, self._nudged.set)

    async def next_look(self, longest: float | None = None) -> None:
        with suppress(TimeoutError):
            async with asyncio.timeout(longest or watches.SWEEP):
                await self._nudged.wait()
        self._nudged.clear()
