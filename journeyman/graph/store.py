"""The store: one narrow property-graph interface, which SQLite and Neo4j both implement."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import TYPE_CHECKING, ClassVar, Concatenate, Literal, NamedTuple, ParamSpec, Self, TypeVar

from anyio import to_thread
from pydantic import BaseModel, ConfigDict

if TYPE_CHECKING:
    from journeyman.graph.commits import Commit


class Node(BaseModel):
    """A typed record. Its class name is its kind, and its ID is unique in its org across all kinds."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    indexed: ClassVar[tuple[str, ...]] = ()
    """The scalar fields that `find` can filter and order by."""

    id: str
    version: int = 0
    """Zero until it is stored; each `put` adds one."""

    def but(self, **changes: object) -> Self:
        return self.model_validate({**self.__dict__, **changes})


class Link(NamedTuple):
    """A typed edge between two node IDs. There is at most one of each type from a start to an end."""

    start: str
    type: str
    end: str
    role: str = ""


Scalar = str | int | bool | datetime | None


@dataclass(frozen=True)
class OneOf:
    values: Collection[str]


@dataclass(frozen=True)
class Between:
    """A condition: above `after` and at most `until`. A bound of None is open, and a field of None never matches."""

    after: Scalar = None
    until: Scalar = None


Condition = Scalar | OneOf | Between
Direction = Literal["out", "in"]
N = TypeVar("N", bound=Node)
P = ParamSpec("P")
R = TypeVar("R")


class Conflict(Exception):
    """A record changed, appeared or vanished since it was read."""


class Transaction(ABC):
    """One org's records, for the length of one unit of work."""

    @abstractmethod
    def get_many(self, kind: type[N], ids: Iterable[str]) -> dict[str, N]:
        """Return the records of this kind that have these IDs, by ID."""

    @abstractmethod
    def find(self, kind: type[N], /, *, order: str = "id", limit: int | None = None, **where: Condition) -> list[N]:
        """Find records that meet every condition on `id` or indexed fields. `-field` descends, and ties go by ID."""

    @abstractmethod
    def find_each(self, kind: type[N], order: str, spans: Sequence[tuple[str, str]], limit: int) -> list[list[N]]:
        """Run `find` for each span of the order's field: above the span's first text, and at most its second."""

    @abstractmethod
    def count(self, kind: type[Node], /, **where: Condition) -> int: ...

    @abstractmethod
    def put_many(self, nodes: Sequence[N]) -> list[N]:
        """Store records and return them with their new versions. Raises Conflict if a stored version differs.

        For a new record whose ID is taken, that may be as late as the commit.
        """

    @abstractmethod
    def delete(self, ids: Iterable[str]) -> None:
        """Remove records with their links. An ID that isn't there is passed over."""

    @abstractmethod
    def link(self, links: Iterable[Link]) -> None:
        """Add links, or change their roles. Raises Conflict if an end is missing."""

    @abstractmethod
    def unlink(self, links: Iterable[Link]) -> None:
        """Remove links, whatever their roles."""

    @abstractmethod
    def neighbours(self, ids: Iterable[str], type: str, direction: Direction = "out") -> list[Link]:
        """List the links of one type that start ("out") or end ("in") at these records, sorted."""

    @abstractmethod
    def in_role(self, ids: Iterable[str], type: str, role: str) -> set[str]:
        """Return the starts of the links of one type and role that end at these records. It loads no other link."""

    @abstractmethod
    def reach(self, ids: Iterable[str], types: Collection[str], direction: Direction = "out") -> set[str]:
        """Return the IDs at the far end of any path of one or more such links. Cycles are fine."""

    @abstractmethod
    def at_end(self, work: "Callable[[Transaction], object]") -> None:
        """Run `work` just before the commit, when no other write can come between.

        It is for a record that every write changes, which would otherwise make them all run one at a time.
        """

    def get(self, kind: type[N], id: str) -> N | None:
        return self.get_many(kind, [id]).get(id)

    def need(self, kind: type[N], id: str) -> N:
        """Return a record that must exist, because another points to it."""
        return self.get_many(kind, [id])[id]

    def put(self, node: N) -> N:
        return self.put_many([node])[0]


class Store(ABC):
    """An engine, holding every org of a server. When it can't be reached, its methods raise Unavailable."""

    @abstractmethod
    def transact(self, org: str, work: Callable[[Transaction], R], *, write: bool) -> R:
        """Run `work` all or nothing, from any thread. Writes act as if they ran one at a time, across processes.

        They run side by side, and one is run again if what it read turns out not to hold. So `work` must have no
        effects outside the transaction.
        """

    @abstractmethod
    def poll(self, org: str, work: Callable[[Transaction], R]) -> R:
        """Run a read that mostly finds nothing, in fewer round trips. Like a write, it may be run twice."""

    @abstractmethod
    def on_commit(self, listener: "Callable[[str, Commit], object]") -> None:
        """Have a function called with the org and the commit, in the writer's thread, after each of this handle's."""

    @abstractmethod
    def close(self) -> None: ...

    @abstractmethod
    def snapshot(self, org: str, work: Callable[[Transaction], R]) -> R:
        """Run a read that sees one moment, however long it takes. The org's writes may have to wait for it."""

    def scrub(self) -> None:  # noqa: B027
        """Overwrite what deleted records have left in the engine's own files, where it can."""

    def catalog(self, org: str) -> "Catalog":
        return Catalog(self, org)


class Catalog:
    """A handle on one org's records. Nothing that it offers can name another org."""

    def __init__(self, store: Store, org: str) -> None:
        self._store = store
        self.org = org

    async def read(self, work: Callable[Concatenate[Transaction, P], R], *args: P.args, **kwargs: P.kwargs) -> R:
        return await self._run(lambda tx: work(tx, *args, **kwargs), write=False)

    async def poll(self, work: Callable[Concatenate[Transaction, P], R], *args: P.args, **kwargs: P.kwargs) -> R:
        return await to_thread.run_sync(self._store.poll, self.org, lambda tx: work(tx, *args, **kwargs))

    async def write(self, work: Callable[Concatenate[Transaction, P], R], *args: P.args, **kwargs: P.kwargs) -> R:
        return await self._run(lambda tx: work(tx, *args, **kwargs), write=True)

    async def _run(self, work: Callable[[Transaction], R], *, write: bool) -> R:
        return await to_thread.run_sync(lambda: self._store.transact(self.org, work, write=write))
