"""Lets searches go before the extractors' batches in the memory actor."""

import asyncio
from collections import defaultdict
from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager, contextmanager, suppress

LONGEST_WAIT = 0.5
"""Or steady searching would stop extraction altogether."""


class Precedence:
    def __init__(self, longest_wait: float = LONGEST_WAIT) -> None:
        self._longest_wait = longest_wait
        self._searches = 0
        self._calm = asyncio.Event()
        self._calm.set()
        self._turns: defaultdict[str, asyncio.Lock] = defaultdict(asyncio.Lock)

    @contextmanager
    def search(self) -> Iterator[None]:
        self._searches += 1
        self._calm.clear()
        try:
            yield
        finally:
            self._searches -= 1
            if not self._searches:
                self._calm.set()

    @asynccontextmanager
    async def batch(self, org: str) -> AsyncIterator[None]:
        """Wait for a batch's turn. An org's go one by one, or one wouldn't see that it replaces another's records."""
        async with self._turns[org]:
            await self.give_way()
            yield

    async def give_way(self) -> None:
        """Wait for the searches in hand. A batch does so before each step, since all share Python's one lock."""
        if self._searches:
            with suppress(TimeoutError):
                async with asyncio.timeout(self._longest_wait):
                    await self._calm.wait()
