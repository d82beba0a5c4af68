"""The embedded store's tables and queries.

Bodies share one table. Each kind also has a narrow table of its indexed values, so filtering reads no bodies.
"""

import json
import sqlite3
from collections.abc import Mapping, Sequence
from typing import Any

from journeyman.graph.engine_rows import LOG_LENGTH, Comparison, Head, Order, Rows, Search, Writes, by_near_end
from journeyman.graph.rows import Key, Row, fields_of
from journeyman.graph.store import Conflict, Direction, Link, Node

TABLES = (
    "CREATE TABLE IF NOT EXISTS notes (name TEXT PRIMARY KEY, value TEXT NOT NULL) WITHOUT ROWID",
    """CREATE TABLE IF NOT EXISTS records (
        org TEXT NOT NULL, id TEXT NOT NULL, kind TEXT NOT NULL, version INTEGER NOT NULL, body TEXT NOT NULL,
        PRIMARY KEY (org, id))""",
    """CREATE TABLE IF NOT EXISTS links (
        org TEXT NOT NULL, start TEXT NOT NULL, type TEXT NOT NULL, finish TEXT NOT NULL, role TEXT NOT NULL,
        PRIMARY KEY (org, start, type, finish)) WITHOUT ROWID""",
    "CREATE INDEX IF NOT EXISTS links_in ON links (org, finish, type, start, role)",
    """CREATE TABLE IF NOT EXISTS commits (
        org TEXT NOT NULL, number INTEGER NOT NULL, token TEXT NOT NULL, entry TEXT NOT NULL,
        PRIMARY KEY (org, number))""",
)

# A list travels as one JSON value, since the number of variables in a statement is limited.
_LISTED = "(SELECT value FROM json_each(?))"
_as_json = json.JSONEncoder(ensure_ascii=False).encode


def declare_keys(connection: sqlite3.Connection, kind: type[Node]) -> None:
    name, fields = kind.__name__, fields_of(kind)
    # A new table gets its columns at once, since each ALTER reads the whole schema again.
    listed = "".join(f", [{field}]" for field in fields)
    connection.execute(f"CREATE TABLE IF NOT EXISTS {_keys(name)} (_org TEXT NOT NULL, id TEXT NOT NULL{listed})")
    connection.execute(f"CREATE UNIQUE INDEX IF NOT EXISTS {_index(name, 'id')} ON {_keys(name)} (_org, id)")
    columns = {column[1] for column in connection.execute(f"PRAGMA table_info({_keys(name)})")}
    for field in fields:
        if field not in columns:
            connection.execute(f"ALTER TABLE {_keys(name)} ADD COLUMN [{field}]")
        connection.execute(f"CREATE INDEX IF NOT EXISTS {_index(name, field)} ON {_keys(name)} (_org, [{field}], id)")


class SqliteRows(Rows):
    def __init__(self, connection: sqlite3.Connection, org: str) -> None:
        self._connection = connection
        self._org = org

    def bodies(self, kind: str, ids: list[str]) -> list[tuple[str, str]]:
        return self._all(f"SELECT id, body FROM records WHERE org = ? AND kind = ? AND id IN {_LISTED}", kind, ids)

    def versions(self, ids: list[str]) -> dict[str, tuple[str, int]]:
        query = f"SELECT id, kind, version FROM records WHERE org = ? AND id IN {_LISTED}"
        return {id: (kind, version) for id, kind, version in self._all(query, ids)}

    def select(self, kind: str, where: Sequence[Comparison], order: Order, limit: int | None) -> list[tuple[str, str]]:
        ids = self._ids(kind, where, order, limit)
        bodies = dict(self.bodies(kind, ids)) if ids else {}
        return [(id, bodies[id]) for id in ids]

    def select_each(self, kind: str, order: Order, spans: Sequence[tuple[Key, Key]], limit: int) -> list[list[str]]:
        within = [Comparison(order.field, ">", None), Comparison(order.field, "<=", None)]
        query = f"SELECT id {_through(kind, order.field, within)} {_tail(order)}"
        return [[id for (id,) in self._all(query, *span, limit)] for span in spans]

    def count(self, kind: str, where: Sequence[Comparison]) -> int:
        fields = _fields(where) or ["id"]
        field, budget = fields[0] if len(fields) == 1 else None, 128
        while field is None:
            field, budget = self._narrowest(kind, where, budget), budget * 8
        return int(self._all(f"SELECT count(*) {_through(kind, field, where)}", *_values(where))[0][0])

    def finds_any(self, searches: Sequence[Search]) -> list[bool]:
        return [bool(self._ids(kind, where, Order("id"), 1)) for kind, where in searches]

    def page(self, kind: str, after: str | None, limit: int) -> list[tuple[str, str]]:
        query = f"SELECT id, body FROM records WHERE org = ? AND kind = ? AND id {'>=' if after is None else '>'} ?"
        return self._all(f"{query} ORDER BY id LIMIT ?", kind, after or "", limit)

    def save(self, kind: str, rows: Sequence[Row]) -> None:
        self._connection.executemany(
            "INSERT INTO records VALUES (?, ?, ?, ?, ?) "
            "ON CONFLICT (org, id) DO UPDATE SET version = excluded.version, body = excluded.body",
            [(self._org, row.id, kind, row.version, row.body) for row in rows],
        )
        columns = "".join(f", [{field}]" for field in rows[0].keys)
        self._connection.executemany(
            f"REPLACE INTO {_keys(kind)} (_org, id{columns}) VALUES (?, ?{', ?' * len(rows[0].keys)})",
            [(self._org, row.id, *row.keys.values()) for row in rows],
        )

    def rewrite(self, bodies: Mapping[str, str]) -> None:
        self._connection.executemany(
            "UPDATE records SET body = ? WHERE org = ? AND id = ?",
            [(body, self._org, id) for id, body in bodies.items()],
        )

    def delete(self, ids: list[str]) -> None:
        for kind in {kind for kind, _ in self.versions(ids).values()}:
            self._all(f"DELETE FROM {_keys(kind)} WHERE _org = ? AND id IN {_LISTED}", ids)
        self._all(f"DELETE FROM records WHERE org = ? AND id IN {_LISTED}", ids)
        self._all(f"DELETE FROM links WHERE org = ? AND start IN {_LISTED}", ids)
        self._all(f"DELETE FROM links INDEXED BY links_in WHERE org = ? AND finish IN {_LISTED}", ids)

    def link(self, links: Sequence[Link]) -> None:
        self._connection.executemany(
            "REPLACE INTO links VALUES (?, ?, ?, ?, ?)", [(self._org, *link) for link in links]
        )

    def unlink(self, links: Sequence[Link]) -> None:
        self._connection.executemany(
            "DELETE FROM links WHERE org = ? AND start = ? AND type = ? AND finish = ?",
            [(self._org, link.start, link.type, link.end) for link in links],
        )

    def links(self, ids: list[str], types: list[str], direction: Direction, *, onward: bool) -> dict[str, list[Link]]:
        table, near = ("links", "start") if direction == "out" else ("links INDEXED BY links_in", "finish")
        query = f"SELECT start, type, finish, role FROM {table} WHERE org = ? AND {near} IN {_LISTED}"
        found = self._all(f"{query} AND type IN {_LISTED}", ids, types)
        return by_near_end(ids, (Link(*row) for row in found), direction)

    def links_in_role(self, ends: list[str], type: str, role: str) -> list[Link]:
        query = f"SELECT start, finish FROM links INDEXED BY links_in WHERE org = ? AND finish IN {_LISTED}"
        found = self._all(f"{query} AND type = ? AND role = ?", ends, type, role)
        return [Link(start, type, end, role) for start, end in found]

    def taken(self, ids: list[str]) -> dict[str, tuple[str, int]]:
        return self.versions(ids)

    def commits_since(self, known: Head) -> tuple[Head, list[str]]:
        if (head := self._head()) == known:
            return head, []
        query = "SELECT entry FROM commits WHERE org = ? AND number > ? ORDER BY number"
        return head, [entry for (entry,) in self._all(query, known.number)] if known.number >= 0 else []

    def commit(self, writes: Writes, known: Head, head: Head, entry: str) -> bool:
        if self._head() != known:
            return False
        if writes.deleted:
            self.delete(list(writes.deleted))
        if writes.created and (taken := self.versions(list(writes.created))):
            raise Conflict(f"There is already a record {min(taken)!r}.")
        for kind in {row.kind for row in writes.saved.values()}:
            self.save(kind, [row for row in writes.saved.values() if row.kind == kind])
        if writes.unlinked:
            self.unlink([Link(*ends) for ends in writes.unlinked])
        if writes.linked:
            self.link([Link(*ends, role) for ends, role in writes.linked.items()])
        self._all("INSERT INTO commits VALUES (?, ?, ?, ?)", *head, entry)
        self._all("DELETE FROM commits WHERE org = ? AND number <= ?", head.number - LOG_LENGTH)
        return True

    def _head(self) -> Head:
        latest = self._all("SELECT number, token FROM commits WHERE org = ? ORDER BY number DESC LIMIT 1")
        return Head(*latest[0]) if latest else Head()

    def orgs(self) -> list[str]:
        return [org for (org,) in self._connection.execute("SELECT DISTINCT org FROM records ORDER BY org")]

    def notes(self) -> dict[str, str]:
        return dict(self._connection.execute("SELECT name, value FROM notes"))

    def note(self, notes: Mapping[str, str]) -> None:
        self._connection.executemany("REPLACE INTO notes VALUES (?, ?)", notes.items())

    def _ids(self, kind: str, where: Sequence[Comparison], order: Order, limit: int | None) -> list[str]:
        """Choose the index by trying each on a growing budget of rows.

        SQLite's statistics are averages, so it can't know that few records are waiting while most are done.
        """
        fields = _fields(where) or [order.field]
        tail = _tail(order)
        in_order = fields == [order.field] or (order.field == "id" and [c.operator for c in where] == ["is"])
        field, budget = fields[0] if len(fields) == 1 and (in_order or limit is None) else None, 128
        while field is None:
            field = self._narrowest(kind, where, budget)
            if field is None and limit is not None and limit <= budget:
                # Every condition is broad, so the first records in order may well hold enough matches.
                own = _on(order.field, where)
                first = f"SELECT * {_through(kind, order.field, own)} {tail}"
                query = f"SELECT id FROM ({first}) WHERE 1{_conditions(where)} {tail}"
                if len(found := self._all(query, *_values(own), budget, *_values(where), limit)) == limit:
                    return [id for (id,) in found]
            budget *= 8
        query = f"SELECT id {_through(kind, field, where)} {tail}"
        return [id for (id,) in self._all(query, *_values(where), -1 if limit is None else limit)]

    def _narrowest(self, kind: str, where: Sequence[Comparison], budget: int) -> str | None:
        """Return the field whose conditions keep the fewest records, if that is fewer than the budget."""
        narrowest = None
        for field in _fields(where):
            own = _on(field, where)
            query = f"SELECT count(*) FROM (SELECT 1 {_through(kind, field, own)} LIMIT ?)"
            if (kept := self._all(query, *_values(own), budget)[0][0]) < budget:
                narrowest, budget = field, kept
        return narrowest

    def _all(self, query: str, *values: object) -> list[Any]:
        """Run a statement whose first variable is the org."""
        bound = [_as_json(value) if isinstance(value, list) else value for value in values]
        return self._connection.execute(query, (self._org, *bound)).fetchall()


def _keys(kind: str) -> str:
    return f"[keys.{kind}]"


def _index(kind: str, field: str) -> str:
    return f"[keys.{kind}.{field}]"


def _fields(where: Sequence[Comparison]) -> list[str]:
    return list(dict.fromkeys(comparison.field for comparison in where))


def _on(field: str, where: Sequence[Comparison]) -> list[Comparison]:
    return [comparison for comparison in where if comparison.field == field]


def _through(kind: str, field: str, where: Sequence[Comparison]) -> str:
    return f"FROM {_keys(kind)} INDEXED BY {_index(kind, field)} WHERE _org = ?{_conditions(where)}"


def _tail(order: Order) -> str:
    return f"ORDER BY [{order.field}] {'DESC' if order.descending else 'ASC'}, id LIMIT ?"


def _conditions(where: Sequence[Comparison]) -> str:
    return "".join(f" AND [{field}] {operator} {_LISTED if operator == 'in' else '?'}" for field, operator, _ in where)


def _values(where: Sequence[Comparison]) -> list[object]:
    return [comparison.value for comparison in where]
