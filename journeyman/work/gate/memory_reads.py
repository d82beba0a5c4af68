"""Lets an ability ask the memory actor, though the gate calls no actor while a transaction is open."""

from collections.abc import Awaitable, Callable, Hashable
from datetime import datetime
from typing import TYPE_CHECKING, Any, TypeVar, cast

from journeyman.memory.results import Experts, Passages, Wanted
from journeyman.org.auth.credentials import Bearer
from journeyman.outcomes import Refused
from journeyman.policy.seeing import Audience

if TYPE_CHECKING:
    from journeyman.memory.service import MemoryService

R = TypeVar("R")
MOST_READS = 20
MOST_EXPERTS = 10


class NotFetched(Exception):
    """Ends a transaction that needs a result from memory. The gate fetches that, and runs the transaction again."""

    def __init__(self, key: Hashable, fetch: Callable[["MemoryService", Bearer, str], Awaitable[Any]]) -> None:
        self.key = key
        self.fetch = fetch


class MemoryReads:
    """The results that have been fetched for one use of an ability.

    Each is kept under its audience. So if the audience changes between two transactions, it is fetched again.
    """

    def __init__(self) -> None:
        self._results: dict[Hashable, Any] = {}

    def passages(self, audience: Audience, wanted: Wanted) -> Passages:
        key = ("passages", audience, wanted.model_dump_json())
        return self._result(key, lambda memory, gate, org: memory.gather(gate, org, audience, wanted))

    def experts(self, audience: Audience, topic: str) -> Experts:
        return self._result(
            ("experts", audience, topic),
            lambda memory, gate, org: memory.whom_to_ask(gate, org, audience, topic, MOST_EXPERTS),
        )

    def main_sentences(self, texts: list[str], written: datetime) -> list[list[str]]:
        return self._result(("main", *texts), lambda memory, gate, _: memory.main_sentences(gate, texts, written))

    def closeness(self, topic: str, texts: list[str]) -> list[float]:
        return self._result(("close", topic, *texts), lambda memory, gate, _: memory.closeness(gate, topic, texts))

    def compare(self, answer: str) -> None:
        """Have a verified answer compared with memory, if the upkeep hasn't got to it yet."""
        self._result(("compare", answer), lambda memory, gate, org: memory.compare(gate, org, answer))

    def add(self, key: Hashable, result: object) -> None:
        self._results[key] = result

    def _result(self, key: Hashable, fetch: Callable[["MemoryService", Bearer, str], Awaitable[R]]) -> R:
        if key in self._results:
            return cast("R", self._results[key])
        if len(self._results) >= MOST_READS:
            raise Refused("too-many-steps", "That took too many searches.", "Ask for one part at a time.")
        raise NotFetched(key, fetch)
