"""How the supervisor and the gates hear of commits in other processes, and how a sleeping gate is asked for."""

import asyncio
import time
from collections.abc import Iterable
from contextlib import suppress
from typing import NamedTuple

from journeyman.graph import watches
from journeyman.graph.commits import Commit
from journeyman.graph.records.answers import Unanswered
from journeyman.graph.records.audit import AuditEntry, AuditHead
from journeyman.graph.records.conversations import Conversation, Outgoing, Request
from journeyman.graph.records.credentials import Credential
from journeyman.graph.records.jobs import Step
from journeyman.graph.records.limits import Reservation, Usage
from journeyman.graph.records.mail import Mailbox
from journeyman.graph.records.spaces import Space, ThreadKey

_ROUTINE = {
    kind.__name__
    for kind in (
        AuditEntry, AuditHead, Conversation, Credential, Mailbox, Outgoing, Request, Reservation, Space, Step,
        ThreadKey, Unanswered, Usage,
    )
}  # fmt: skip
"""What a gate stores in answering a message. Besides the worker, it needs no actor, and no timer before the sweep."""


class Item(NamedTuple):
    gates: frozenset[str] = frozenset()
    """The orgs whose gates someone waits for."""
    soon: tuple[float, ...] = ()
    """In how many seconds some stored work falls due."""
    workers: frozenset[str] = frozenset()
    """Those that have work."""
    is_routine: bool = False
    """It needs no look at the catalog, if those workers are awake."""

    @classmethod
    def of(cls, commit: Commit) -> "Item":
        return cls(soon=tuple(each - time.monotonic() for each in watches.moments_to_look(commit)))

    @classmethod
    def of_a_gate(cls, commit: Commit) -> "Item":
        item, requests = cls.of(commit), commit.saved.get(Request.__name__, {}).values()
        return item._replace(
            workers=frozenset(str(each["worker"]) for each in requests if each["due"] is not None),
            is_routine=bool(commit.saved) and commit.saved.keys() <= _ROUTINE and not item.soon,
        )


class News:
    """What one actor has for the supervisor. The memory actor's also passes on other processes' news."""

    def __init__(self) -> None:
        self._items: list[Item] = []
        self._told = asyncio.Event()
        self._gates: dict[str, asyncio.Event] = {}

    async def tell(self, item: Item) -> None:
        self.add(item)

    def add(self, item: Item) -> None:
        if item not in self._items:
            self._items.append(item)
        self._told.set()

    async def collect(self) -> Item:
        """Wait for news, and return all of it as one item."""
        await self._told.wait()
        self._told.clear()
        items, self._items = self._items, []
        return _joined(items)

    async def gate_has_started(self, org: str) -> None:
        self._gates.pop(org, asyncio.Event()).set()

    async def until_a_gate_starts(self, org: str, wait: float) -> None:
        with suppress(TimeoutError):
            async with asyncio.timeout(wait):
                await self._gates.setdefault(org, asyncio.Event()).wait()


def _joined(items: Iterable[Item]) -> Item:
    items = list(items)
    return Item(
        frozenset().union(*(each.gates for each in items)),
        tuple(at for each in items for at in each.soon),
        frozenset().union(*(each.workers for each in items)),
        all(each.is_routine for each in items),
    )
