"""The few plain operations that an engine supplies. Names are already checked, and texts escaped."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple, Protocol

from journeyman.graph.rows import Key, Row
from journeyman.graph.store import (
    Direction,
    Link,
)

LOG_LENGTH = 256

Mode = Literal["read", "commit", "write", "upkeep"]
"""A write and an upkeep hold the org's lock, and an upkeep may take as long as it needs.

In a commit, only `Rows.commit` writes, so the engine need hold the lock for no longer than that.
"""


class Comparison(NamedTuple):
    field: str
    operator: Literal["is", "is not", "in", ">", "<="]
    value: Key | list[Key]


class Search(NamedTuple):
    kind: str
    where: Sequence[Comparison]


class Order(NamedTuple):
    """A sort order. None comes before every value, and ties go by rising ID."""

    field: str
    descending: bool = False


class Head(NamedTuple):
    """An org's latest commit. The token tells it from one with the same number in a store that was put back."""

    number: int = 0
    token: str = ""


@dataclass
class Writes:
    """What a transaction has written. Records are deleted first, and then saved, unlinked and linked."""

    deleted: set[str] = field(default_factory=set)
    saved: dict[str, Row] = field(default_factory=dict)
    created: set[str] = field(default_factory=set)
    """Those of the saved records that must not be in the store by then."""
    unlinked: set[tuple[str, str, str]] = field(default_factory=set)
    linked: dict[tuple[str, str, str], str] = field(default_factory=dict)

    def __len__(self) -> int:
        return len(self.deleted) + len(self.saved) + len(self.unlinked) + len(self.linked)

    def copy(self) -> "Writes":
        return Writes(set(self.deleted), dict(self.saved), set(self.created), set(self.unlinked), dict(self.linked))


class Reading(Protocol):
    def bodies(self, kind: str, ids: list[str]) -> list[tuple[str, str]]:
        """Return the ID and body of each record that is stored."""

    def versions(self, ids: list[str]) -> dict[str, tuple[str, int]]:
        """Return the kind and version of each ID that is stored."""

    def select(self, kind: str, where: Sequence[Comparison], order: Order, limit: int | None) -> list[tuple[str, str]]:
        """Return the IDs and bodies that match."""

    def select_each(self, kind: str, order: Order, spans: Sequence[tuple[Key, Key]], limit: int) -> list[list[str]]:
        """Return the first IDs in each span of the order's field."""

    def count(self, kind: str, where: Sequence[Comparison]) -> int: ...

    def links(self, ids: list[str], types: list[str], direction: Direction, *, onward: bool) -> dict[str, list[Link]]:
        """Return the links at each of these IDs. With `onward`, it may add those of the records that they lead to."""

    def links_in_role(self, ends: list[str], type: str, role: str) -> list[Link]: ...


class Writing(Reading, Protocol):
    def taken(self, ids: list[str]) -> dict[str, tuple[str, int]]:
        """Like `versions`, for IDs that should be new. One that it leaves out may still be refused at the commit."""

    def save(self, kind: str, rows: Sequence[Row]) -> None: ...

    def delete(self, ids: list[str]) -> None: ...

    def link(self, links: Sequence[Link]) -> None: ...

    def unlink(self, links: Sequence[Link]) -> None: ...


class Rows(Writing, Protocol):
    """One org's rows in an engine."""

    def finds_any(self, searches: Sequence[Search]) -> list[bool]:
        """Tell of each search whether any record meets it."""

    def commits_since(self, known: Head) -> tuple[Head, list[str]]:
        """Return the head, and the log's entries after the known one, in order. It keeps the last `LOG_LENGTH`."""

    def commit(self, writes: Writes, known: Head, head: Head, entry: str) -> bool:
        """Store the writes and their entry in the log, unless the known head is no longer the latest.

        Raises Conflict if a record that is created is there already.
        """

    def page(self, kind: str, after: str | None, limit: int) -> list[tuple[str, str]]:
        """Return a page of IDs and bodies in the order of their IDs, whether or not the kind is declared."""

    def rewrite(self, bodies: Mapping[str, str]) -> None:
        """Replace bodies by ID, leaving versions and keys as they are."""

    def orgs(self) -> list[str]:
        """List every org in the store. This is for migrations, and no Transaction offers it."""

    def notes(self) -> dict[str, str]:
        """Return what the store records about itself, such as its format."""

    def note(self, notes: Mapping[str, str]) -> None: ...


def meets(key: Any, comparison: Comparison) -> bool:
    """Compare as the engines do."""
    value: Any = comparison.value
    match comparison.operator:
        case "is":
            return bool(key == value)
        case "is not":
            return bool(key != value)
        case "in":
            return key in value
        case ">":
            return type(key) is type(value) and bool(key > value)
    return type(key) is type(value) and bool(key <= value)


def by_near_end(ids: Iterable[str], links: Iterable[Link], direction: Direction) -> dict[str, list[Link]]:
    grouped: dict[str, list[Link]] = {id: [] for id in ids}
    for link in links:
        grouped.setdefault(link.start if direction == "out" else link.end, []).append(link)
    return grouped
