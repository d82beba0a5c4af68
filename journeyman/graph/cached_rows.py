"""Reads rows through a cache that a process's transactions share, and notes what each read depends on."""

import threading
from collections import OrderedDict
from collections.abc import Callable, Hashable, Iterable, Sequence
from typing import Any, NamedTuple, TypeVar

from journeyman.graph.commits import Basis
from journeyman.graph.engine_rows import Comparison, Order, Rows, Search, Writes
from journeyman.graph.guesses import Guesses
from journeyman.graph.history import Moment
from journeyman.graph.rows import Key
from journeyman.graph.store import Direction, Link

R = TypeVar("R")

ROOM, LARGEST, OVERHEAD = 24 * 2**20, 128 * 2**10, 700
"""In bytes, roughly: of the whole cache, of one result, and what keeping any result takes."""


class _Kept(NamedTuple):
    result: Any
    basis: Basis
    as_of: int
    size: int


class SharedCache:
    """Results of reads. One is used only if the commits since it was read bear it out."""

    def __init__(self) -> None:
        self._kept: OrderedDict[Hashable, _Kept] = OrderedDict()
        self._size = 0
        self._lock = threading.Lock()

    def get(self, at: Moment, question: Hashable) -> _Kept | None:
        kept = self._kept.get((at.line, question))
        if kept is None or not at.bears_out(kept.basis, kept.as_of):
            return None
        if kept.as_of < at.settled:
            self.put(at, question, kept.result, kept.basis, kept.size)
        return kept

    def put(self, at: Moment, question: Hashable, result: object, basis: Basis, size: int) -> None:
        if size > LARGEST:
            return
        with self._lock:
            if replaced := self._kept.pop((at.line, question), None):
                self._size -= replaced.size + OVERHEAD
            self._kept[at.line, question] = _Kept(result, basis, at.settled, size)
            self._size += size + OVERHEAD
            while self._size > ROOM:
                self._size -= self._kept.popitem(last=False)[1].size + OVERHEAD

    def take_in(self, at: Moment, own: Writes) -> None:
        """Keep what this process has just committed, which its next transaction is likely to read."""
        for row in own.saved.values():
            self.put(at, (row.kind, row.id), row.body, Basis(frozenset([row.id])), len(row.body))
            self.put(at, row.id, (row.kind, row.version), Basis(frozenset([row.id])), 0)


class _Guess(NamedTuple):
    shape: Hashable
    search: Search
    to_keep: list[tuple[Hashable, object, Basis]]


class CachedRows:
    """With `guesses`, a read that is likely to find nothing is answered so at once. Then `guessed_right` must hold."""

    def __init__(self, rows: Rows, cache: SharedCache, at: Moment, guesses: Guesses | None = None) -> None:
        self._rows = rows
        self._cache = cache
        self._at = at
        self._read: list[tuple[Basis, int]] = []
        self.engine_failed = False
        self._guesses = guesses
        self._guessed: dict[str, _Guess] = {}
        self._shape: tuple[Hashable, Hashable] = (None, None)
        """Of the last two reads that the cache lacked. A read may find more in one piece of work than in another."""

    def guessed_right(self) -> bool:
        """Check all guesses with the engine. Only now do they count as read, and reach the shared cache."""
        if not (self._guesses and self._guessed):
            return True
        guessed, self._guessed = list(self._guessed.values()), {}
        founds = self._rows.finds_any([each.search for each in guessed])
        for guess, found in zip(guessed, founds, strict=True):
            self._guesses.learn(guess.shape, found=found)
            for question, result, basis in () if found else guess.to_keep:
                self._keep(question, result, basis, len(repr(question)))
        return not any(founds)

    def still_holds(self, later: Moment) -> bool:
        """Tell whether every read so far would give the same at a later moment."""
        return later.line is self._at.line and all(later.bears_out(basis, as_of) for basis, as_of in self._read)

    def bodies(self, kind: str, ids: list[str]) -> list[tuple[str, str]]:
        def fetch(new: list[str]) -> dict[str, str] | None:
            if all((kept := self._recall(id)) and kept.result and kept.result[0] != kind for id in new):
                return {}  # an ID has one kind
            absent = (((kind, id), None, Basis(frozenset([id]))) for id in new)
            if self._guess_nothing(Search(kind, [Comparison("id", "in", [*new])]), absent):
                return None
            return dict(self._learn(self._rows.bodies(kind, new)))

        return list(self._by_id(ids, lambda id: (kind, id), fetch).items())

    def versions(self, ids: list[str]) -> dict[str, tuple[str, int]]:
        return self._by_id(ids, lambda id: id, self._rows.versions)

    def select(self, kind: str, where: Sequence[Comparison], order: Order, limit: int | None) -> list[tuple[str, str]]:
        question = ("select", kind, repr(where), order, limit)
        if kept := self._recall(question):
            return list(kept.result)
        if self._guess_nothing(Search(kind, where), [(question, (), Basis(kind=kind, where=where))]):
            return []
        found = self._learn(self._ask(lambda: self._rows.select(kind, where, order, limit)))
        basis = Basis(frozenset(id for id, _ in found), kind, where)
        self._keep(question, tuple(found), basis, len(question[2]) + sum(len(body) for _, body in found))
        return found

    def select_each(self, kind: str, order: Order, spans: Sequence[tuple[Key, Key]], limit: int) -> list[list[str]]:
        question = ("each", kind, order, repr(spans), limit)
        if kept := self._recall(question):
            return [list(ids) for ids in kept.result]
        found = self._ask(lambda: self._rows.select_each(kind, order, spans, limit))
        basis = Basis(frozenset(id for ids in found for id in ids), kind)
        self._keep(question, tuple(map(tuple, found)), basis, len(question[3]) + 200 * len(basis.ids))
        return found

    def count(self, kind: str, where: Sequence[Comparison]) -> int:
        question = ("count", kind, repr(where))
        if kept := self._recall(question):
            return int(kept.result)
        if self._guess_nothing(Search(kind, where), [(question, 0, Basis(kind=kind, where=where))]):
            return 0
        count = self._learn(self._ask(lambda: self._rows.count(kind, where)))
        # With none, no record can have ceased to meet the conditions.
        self._keep(question, count, Basis(kind=kind, where=where, counted=bool(count)), len(question[2]))
        return count

    def links(self, ids: list[str], types: list[str], direction: Direction, *, onward: bool) -> dict[str, list[Link]]:
        found = {id: list(kept.result) for id in ids if (kept := self._recall((id, direction, *types)))}
        if new := [id for id in ids if id not in found]:
            for id, links in self._ask(lambda: self._rows.links(new, types, direction, onward=onward)).items():
                ends = frozenset(end for link in links for end in (link.start, link.end))
                basis = Basis(links=frozenset((id, type, direction) for type in types), linked=ends)
                self._keep((id, direction, *types), tuple(links), basis, 300 * len(links))
                found[id] = links
        return found

    def links_in_role(self, ends: list[str], type: str, role: str) -> list[Link]:
        question = ("role", type, role, frozenset(ends))
        if kept := self._recall(question):
            return list(kept.result)
        found = self._ask(lambda: self._rows.links_in_role(ends, type, role))
        linked = frozenset([*ends, *(link.start for link in found)])
        basis = Basis(links=frozenset((id, type, "in") for id in ends), linked=linked)
        self._keep(question, tuple(found), basis, 300 * (len(found) + len(ends)))
        return found

    def _by_id(
        self, ids: Iterable[str], question: Callable[[str], Hashable], fetch: Callable[[list[str]], dict[str, R] | None]
    ) -> dict[str, R]:
        found = {id: kept.result for id in ids if (kept := self._recall(question(id)))}
        new = [id for id in ids if id not in found]
        if new and (fetched := self._ask(lambda: fetch(new))) is not None:
            for id in new:
                found[id] = result = fetched.get(id)
                self._keep(question(id), result, Basis(frozenset([id])), len(result) if isinstance(result, str) else 0)
        return {id: result for id, result in found.items() if result is not None}

    def _guess_nothing(self, search: Search, to_keep: Iterable[tuple[Hashable, object, Basis]]) -> bool:
        if self._guesses is None:
            return False
        if (key := repr(search)) in self._guessed:
            self._guessed[key].to_keep.extend(to_keep)
            return True
        self._shape = (self._shape[1], (search.kind, *(each[:2] for each in search.where)))
        if self._guesses.finds_nothing(self._shape):
            self._guessed[key] = _Guess(self._shape, search, list(to_keep))
        return key in self._guessed

    def _learn(self, result: R) -> R:
        if self._guesses:
            self._guesses.learn(self._shape, found=bool(result))
        return result

    def _recall(self, question: Hashable) -> _Kept | None:
        if kept := self._cache.get(self._at, question):
            self._read.append((kept.basis, self._at.head.number))
        return kept

    def _keep(self, question: Hashable, result: object, basis: Basis, size: int) -> None:
        self._read.append((basis, self._at.settled))
        self._cache.put(self._at, question, result, basis, size)

    def _ask(self, call: Callable[[], R]) -> R:
        self.engine_failed = True
        result = call()
        self.engine_failed = False
        return result
