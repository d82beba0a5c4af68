"""A transaction's rules, written once over the few plain operations that an engine supplies."""

import re
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence

from journeyman.graph.engine_rows import Comparison, Order, Writing
from journeyman.graph.read_cache import LONGEST_KEPT, ReadCache
from journeyman.graph.rows import Row, escape, fields_of, key_of, node_of, row_of, unescape
from journeyman.graph.store import (
    Between,
    Condition,
    Conflict,
    Direction,
    Link,
    N,
    Node,
    OneOf,
    Transaction,
)

_NAME = re.compile(r"[A-Za-z][A-Za-z0-9_-]*")


class RowTransaction(Transaction):
    """A transaction over rows. Each write is checked before it starts, so a Conflict leaves nothing half done."""

    def __init__(self, rows: Writing, kinds: Mapping[str, type[Node]], write: bool) -> None:
        self._rows = rows
        self._kinds = kinds
        self._write = write
        self._seen = ReadCache()
        self.endings: list[Callable[[Transaction], object]] = []

    def get_many(self, kind: type[N], ids: Iterable[str]) -> dict[str, N]:
        name, wanted = self._name(kind), _escaped(ids)
        known: dict[str, N | None] = self._seen.nodes[name]
        if new := [id for id in wanted if id not in known]:
            known |= dict.fromkeys(new) | {id: node_of(kind, body) for id, body in self._rows.bodies(name, new)}
        return {node.id: node for id in wanted if (node := known[id]) is not None}

    def find(self, kind: type[N], /, *, order: str = "id", limit: int | None = None, **where: Condition) -> list[N]:
        if limit is not None and limit < 0:
            raise ValueError("A limit can't be negative.")
        name, by, comparisons = self._name(kind), _order(kind, order), comparisons_of(kind, where)
        known, query = self._seen.nodes[name], repr((comparisons, by, limit))
        if (ids := self._seen.selections[name].get(query)) is not None:
            return [known[id] for id in ids]
        found = {id: node_of(kind, body) for id, body in self._rows.select(name, comparisons, by, limit)}
        if len(found) <= LONGEST_KEPT:
            known |= found
            self._seen.selections[name][query] = list(found)
        return list(found.values())

    def find_each(self, kind: type[N], order: str, spans: Sequence[tuple[str, str]], limit: int) -> list[list[N]]:
        name, by, keys = self._name(kind), _order(kind, order), [(key_of(a), key_of(b)) for a, b in spans]
        rows = [list(map(unescape, ids)) for ids in self._rows.select_each(name, by, keys, limit)] if keys else []
        nodes = self.get_many(kind, (id for ids in rows for id in ids))
        return [[nodes[id] for id in ids if id in nodes] for ids in rows]

    def count(self, kind: type[Node], /, **where: Condition) -> int:
        return self._rows.count(self._name(kind), comparisons_of(kind, where))

    def put_many(self, nodes: Sequence[N]) -> list[N]:
        self._must_write()
        if not nodes:
            return []
        newer = [node.model_copy(update={"version": node.version + 1}) for node in nodes]
        rows = [row_of(node) for node in newer]
        stored = self._versions({row.id for row in rows if row.version > 1}, self._rows.versions)
        stored |= self._versions({row.id for row in rows if row.version == 1}, self._rows.taken)
        by_kind: dict[str, dict[str, Row]] = {}
        for node, row in zip(nodes, rows, strict=True):
            if stored.get(row.id, (row.kind, 0)) != (row.kind, node.version):
                raise Conflict(f"{row.kind} {node.id!r} is not at version {node.version} in the store.")
            stored[row.id] = (row.kind, row.version)
            by_kind.setdefault(self._name(type(node)), {})[row.id] = row
        for kind, of_kind in by_kind.items():
            self._rows.save(kind, list(of_kind.values()))
            self._seen.saved(kind, {id: row.version for id, row in of_kind.items()})
        return newer

    def delete(self, ids: Iterable[str]) -> None:
        self._must_write()
        if doomed := _escaped(ids):
            self._seen.deleted(doomed)
            self._rows.delete(doomed)

    def link(self, links: Iterable[Link]) -> None:
        self._must_write()
        if wanted := _storable(links):
            ends = {id for link in wanted for id in (link.start, link.end)}
            if absent := ends - self._versions(ends, self._rows.versions).keys():
                raise Conflict(f"There is no record {unescape(min(absent))!r} to link.")
            self._seen.relinked(wanted)
            self._rows.link(wanted)

    def unlink(self, links: Iterable[Link]) -> None:
        self._must_write()
        if doomed := _storable(links):
            self._seen.relinked(doomed)
            self._rows.unlink(doomed)

    def neighbours(self, ids: Iterable[str], type: str, direction: Direction = "out") -> list[Link]:
        links = self._links(_escaped(ids), [checked_name(type)], direction, onward=False)
        return sorted(Link(unescape(link.start), type, unescape(link.end), unescape(link.role)) for link in links)

    def in_role(self, ids: Iterable[str], type: str, role: str) -> set[str]:
        ends = _escaped(ids)
        links = self._rows.links_in_role(ends, checked_name(type), escape(role)) if ends else []
        return {unescape(link.start) for link in links}

    def reach(self, ids: Iterable[str], types: Collection[str], direction: Direction = "out") -> set[str]:
        names = sorted({checked_name(type) for type in types})
        reached: set[str] = set()
        frontier = _escaped(ids)
        while frontier and names:
            links = self._links(frontier, names, direction, onward=True)
            frontier = list({link.end if direction == "out" else link.start for link in links} - reached)
            reached.update(frontier)
        return {unescape(id) for id in reached}

    def at_end(self, work: Callable[[Transaction], object]) -> None:
        self._must_write()
        self.endings.append(work)

    def _links(self, ids: list[str], types: list[str], direction: Direction, *, onward: bool) -> list[Link]:
        known = {type: self._seen.links_at_hand(type, direction) for type in types}
        if new := [id for id in ids if any(id not in each for each in known.values())]:
            for id, links in self._rows.links(new, types, direction, onward=onward).items():
                for type, each in known.items():
                    each[id] = [link for link in links if link.type == type]
        return [link for each in known.values() for id in ids for link in each[id]]

    def _versions(
        self, ids: set[str], look_up: Callable[[list[str]], dict[str, tuple[str, int]]]
    ) -> dict[str, tuple[str, int]]:
        """Return the stored kinds and versions, from the cache where it can: a write is checked for others' changes."""
        known = self._seen.versions(ids)
        return known | (look_up(list(new)) if (new := ids - known.keys()) else {})

    def _name(self, kind: type[Node]) -> str:
        if self._kinds.get(kind.__name__) is not kind:
            raise ValueError(f"{kind.__name__} is not among the kinds that the store was opened with.")
        return kind.__name__

    def _must_write(self) -> None:
        if not self._write:
            raise ValueError("This transaction only reads.")


def checked_name(name: str) -> str:
    """Check the name of a kind, field or link type, since it becomes part of a query's text."""
    if not _NAME.fullmatch(name):
        raise ValueError(f"{name!r} must be a letter followed by letters, digits, '_' or '-'.")
    return name


def _declared(kind: type[Node], field: str) -> str:
    if field != "id" and field not in fields_of(kind):
        raise ValueError(f"{kind.__name__} doesn't index {field!r}. Add it to `indexed`.")
    return field


def _order(kind: type[Node], order: str) -> Order:
    return Order(_declared(kind, order.removeprefix("-")), order.startswith("-"))


def _escaped(ids: Iterable[str]) -> list[str]:
    return [escape(id) for id in dict.fromkeys(ids)]


def _storable(links: Iterable[Link]) -> list[Link]:
    """Escape links for storing. Where one is given twice, its last role stands."""
    roles = {(escape(link.start), checked_name(link.type), escape(link.end)): escape(link.role) for link in links}
    return [Link(*ends, role) for ends, role in roles.items()]


def comparisons_of(kind: type[Node], where: Mapping[str, Condition]) -> list[Comparison]:
    comparisons = []
    for field, condition in where.items():
        _declared(kind, field)
        match condition:
            case OneOf(values):
                comparisons.append(Comparison(field, "in", [key_of(value) for value in set(values)]))
            case Between(None, None):
                comparisons.append(Comparison(field, "is not", None))
            case Between(after, until):
                if after is not None:
                    comparisons.append(Comparison(field, ">", key_of(after)))
                if until is not None:
                    comparisons.append(Comparison(field, "<=", key_of(until)))
            case _:
                comparisons.append(Comparison(field, "is", key_of(condition)))
    return comparisons
