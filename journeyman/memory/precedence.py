"""Orders the memory actor's work: searches go before the extractors' batches, and an org's indexes change in turn."""

import asyncio
from collections import defaultdict
from collections.abc import AsyncIterator, Awaitable, Callable, Iterator
from contextlib import asynccontextmanager, contextmanager, suppress

LONGEST_WAIT = 0.5
"""For one batch in all, or steady searching would stop extraction altogether."""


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

    def turn(self, org: str) -> asyncio.Lock:
        """Hold this from reading the catalog until the index is written, so that nothing erased is put back."""
        return self._turns[org]

    @asynccontextmanager
    async def batch(self, org: str) -> AsyncIterator[Callable[[], Awaitable[None]]]:
        """Wait for a batch's turn, and give it a way to let searches in between its steps.

        An org's go one by one, or one wouldn't see that it replaces another's records.
        """

        async def give_way() -> None:
            with suppress(TimeoutError):
                async with asyncio.timeout_at(deadline):
                    await self._calm.wait()

        async with self.turn(org):
            deadline = asyncio.get_running_loop().time() + self._longest_wait
            await give_way()
            yield give_way
