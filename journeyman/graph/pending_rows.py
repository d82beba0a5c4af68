"""Holds a transaction's writes until its commit, and lets its reads see them."""

from collections.abc import Mapping, Sequence

from journeyman.graph.engine_rows import Comparison, Order, Reading, Writes, meets
from journeyman.graph.rows import Key, Row, node_of, row_of
from journeyman.graph.store import Direction, Link, Node

MOST_PENDING = 400
"""Each read is compared with all of them, so a larger write goes straight to the engine."""


class TooManyWrites(BaseException):
    """It isn't an Exception, so that it passes through the transaction's own handlers."""


class PendingRows:
    def __init__(self, rows: Reading, kinds: Mapping[str, type[Node]], writes: Writes) -> None:
        self._rows = rows
        self._kinds = kinds
        self._writes = writes

    def bodies(self, kind: str, ids: list[str]) -> list[tuple[str, str]]:
        own = [(id, row.body) for id in ids if (row := self._writes.saved.get(id)) and row.kind == kind]
        return own + self._rows.bodies(kind, self._untouched(ids))

    def versions(self, ids: list[str]) -> dict[str, tuple[str, int]]:
        return self.taken(ids) | self._rows.versions(self._untouched(ids))

    def taken(self, ids: list[str]) -> dict[str, tuple[str, int]]:
        return {id: (row.kind, row.version) for id in ids if (row := self._writes.saved.get(id))}

    def select(self, kind: str, where: Sequence[Comparison], order: Order, limit: int | None) -> list[tuple[str, str]]:
        replaced = self._replaced(kind)
        stored = self._rows.select(kind, where, order, None if limit is None else limit + len(replaced))
        found = [(id, body) for id, body in stored if id not in replaced]
        if own := self._meeting(kind, where):
            rows = [*own, *(row_of(node_of(self._kinds[kind], body)) for _, body in found)]
            rows.sort(key=lambda row: row.id)
            rows.sort(key=lambda row: ((key := _key(row, order.field)) is not None, key), reverse=order.descending)
            found = [(row.id, row.body) for row in rows]
        return found[:limit]

    def select_each(self, kind: str, order: Order, spans: Sequence[tuple[Key, Key]], limit: int) -> list[list[str]]:
        if not (self._replaced(kind) or self._meeting(kind, [])):
            return self._rows.select_each(kind, order, spans, limit)
        wheres = ([Comparison(order.field, ">", after), Comparison(order.field, "<=", until)] for after, until in spans)
        return [[id for id, _ in self.select(kind, where, order, limit)] for where in wheres]

    def count(self, kind: str, where: Sequence[Comparison]) -> int:
        count = self._rows.count(kind, where) + len(self._meeting(kind, where))
        if replaced := self._replaced(kind):
            count -= self._rows.count(kind, [*where, Comparison("id", "in", [*sorted(replaced)])])
        return count

    def links(self, ids: list[str], types: list[str], direction: Direction, *, onward: bool) -> dict[str, list[Link]]:
        writes, found = self._writes, self._rows.links(ids, types, direction, onward=onward)
        if writes.deleted or writes.unlinked or writes.linked:
            found = {id: [each for each in links if self._stands(each)] for id, links in found.items()}
            for (start, type, end), role in writes.linked.items():
                if type in types and (near := start if direction == "out" else end) in found:
                    found[near].append(Link(start, type, end, role))
        return found

    def links_in_role(self, ends: list[str], type: str, role: str) -> list[Link]:
        own = (Link(*each, role) for each, given in self._writes.linked.items() if given == role)
        stored = filter(self._stands, self._rows.links_in_role(ends, type, role))
        return [*stored, *(link for link in own if link.type == type and link.end in ends)]

    def save(self, kind: str, rows: Sequence[Row]) -> None:
        self._make_room(len(rows))
        for row in rows:
            if row.version == 1:
                self._writes.created.add(row.id)
            self._writes.saved[row.id] = row

    def delete(self, ids: list[str]) -> None:
        self._make_room(len(ids))
        writes, doomed = self._writes, set(ids)
        writes.deleted |= doomed
        writes.created -= doomed
        writes.saved = {id: row for id, row in writes.saved.items() if id not in doomed}
        writes.linked = {ends: role for ends, role in writes.linked.items() if doomed.isdisjoint(ends[::2])}

    def link(self, links: Sequence[Link]) -> None:
        self._make_room(len(links))
        self._writes.linked |= {link[:3]: link.role for link in links}

    def unlink(self, links: Sequence[Link]) -> None:
        self._make_room(len(links))
        for link in links:
            self._writes.linked.pop(link[:3], None)
            self._writes.unlinked.add(link[:3])

    def _make_room(self, more: int) -> None:
        if len(self._writes) + more > MOST_PENDING:
            raise TooManyWrites

    def _untouched(self, ids: list[str]) -> list[str]:
        return [id for id in ids if id not in self._writes.saved and id not in self._writes.deleted]

    def _replaced(self, kind: str) -> set[str]:
        """Return the IDs whose stored records of this kind, if there are any, no longer count."""
        changed = {id for id, row in self._writes.saved.items() if row.kind == kind}
        return changed - self._writes.created | self._writes.deleted

    def _meeting(self, kind: str, where: Sequence[Comparison]) -> list[Row]:
        of_kind = (row for row in self._writes.saved.values() if row.kind == kind)
        return [row for row in of_kind if all(meets(_key(row, each.field), each) for each in where)]

    def _stands(self, stored: Link) -> bool:
        writes, ends = self._writes, stored[:3]
        return not (ends in writes.unlinked or ends in writes.linked) and writes.deleted.isdisjoint(ends[::2])


def _key(row: Row, field: str) -> Key:
    return row.id if field == "id" else row.keys[field]
