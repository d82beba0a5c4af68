"""What a commit changed, as the org's log keeps it, and which earlier reads that outdates."""

import json
import re
import secrets
import zlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

from journeyman.graph.engine_rows import Comparison, Head, Writes, meets
from journeyman.graph.rows import Key
from journeyman.graph.store import Direction

_WORKER_ID = re.compile("wk_[0-9a-f]{16}")


class Basis(NamedTuple):
    """What the result of a read depends on."""

    ids: frozenset[str] = frozenset()
    """A change to one of these records outdates it."""
    kind: str = ""
    where: Sequence[Comparison] = ()
    """So does a record of that kind that comes to meet these."""
    counted: bool = False
    """The records that met them aren't known, so any of that kind may have ceased to."""
    links: frozenset[tuple[str, str, Direction]] = frozenset()
    """So does a change to the links at an ID, of a type and in a direction."""
    linked: frozenset[str] = frozenset()
    """So does the deletion of one of these records."""


@dataclass(frozen=True)
class Commit:
    """It holds IDs and numbers. Other texts are only checksums, so the log keeps nothing that was erased."""

    follows: Head
    head: Head
    is_described: bool = False
    """A large write isn't, and outdates everything."""
    saved: Mapping[str, Mapping[str, Mapping[str, Key]]] = field(default_factory=dict)
    """Each record's indexed values, by kind and ID."""
    created: frozenset[str] = frozenset()
    deleted: frozenset[str] = frozenset()
    links: frozenset[tuple[str, str, Direction]] = frozenset()

    @classmethod
    def after(cls, follows: Head, writes: Writes | None) -> "Commit":
        head = Head(follows.number + 1, secrets.token_hex(8))
        if writes is None:
            return cls(follows, head)
        saved: dict[str, dict[str, dict[str, Key]]] = {}
        for row in writes.saved.values():
            saved.setdefault(row.kind, {})[row.id] = {name: _hidden(key) for name, key in row.keys.items()}
        ends: list[tuple[str, str, Direction]] = []
        for start, type, end in (*writes.linked, *writes.unlinked):
            ends += [(start, type, "out"), (end, type, "in")]
        return cls(follows, head, True, saved, frozenset(writes.created), frozenset(writes.deleted), frozenset(ends))

    @classmethod
    def from_entry(cls, entry: str) -> "Commit":
        follows, head, is_described, saved, created, deleted, links = json.loads(entry)
        sets = frozenset(created), frozenset(deleted), frozenset(map(tuple, links))
        return cls(Head(*follows), Head(*head), is_described, saved, *sets)

    @property
    def entry(self) -> str:
        sets = list(self.created), list(self.deleted), list(self.links)
        return json.dumps([self.follows, self.head, self.is_described, self.saved, *sets], separators=(",", ":"))

    @cached_property
    def _changed(self) -> frozenset[str]:
        return self.deleted.union(*self.saved.values())

    def outdates(self, read: Basis) -> bool:
        if not (self.is_described and self._changed.isdisjoint(read.ids) and self.links.isdisjoint(read.links)):
            return True
        if self.deleted and (read.counted or not self.deleted.isdisjoint(read.linked)):
            return True
        return read.kind in self.saved and any(
            (read.counted and id not in self.created) or all(_may_meet(id, keys, each) for each in read.where)
            for id, keys in self.saved[read.kind].items()
        )


def _hidden(key: Key) -> Key:
    if not isinstance(key, str) or _WORKER_ID.fullmatch(key):  # the supervisor must know whom to wake
        return key
    # Short enough that many texts share each value, and long enough that few writes outdate a read needlessly.
    return f"{zlib.crc32(key.encode()) & 0xFFFF:x}"


def _may_meet(id: str, keys: Mapping[str, Key], comparison: Comparison) -> bool:
    name, operator, value = comparison
    if name == "id":
        return meets(id, comparison)
    if name not in keys or (isinstance(keys[name], str) and operator not in ("is", "in")):
        return True
    hidden = [_hidden(each) for each in value] if isinstance(value, list) else _hidden(value)
    return meets(keys[name], Comparison(name, operator, hidden))
