"""The Neo4j store's graph and queries.

A record is a node labelled with its kind, whose properties are its indexed fields. The store's own properties
start with an underscore, as no field's name can.
"""

import re
from collections.abc import Callable, Mapping, Sequence
from typing import Any

from neo4j.exceptions import ConstraintError

from journeyman.graph.engine_rows import LOG_LENGTH, Comparison, Head, Order, Rows, Search, Writes
from journeyman.graph.rows import Key, Row, fields_of
from journeyman.graph.store import Conflict, Direction, Link, Node

CONSTRAINTS = (
    "CREATE CONSTRAINT journeyman_record IF NOT EXISTS FOR (n:_Record) REQUIRE (n._org, n.id) IS UNIQUE",
    "CREATE CONSTRAINT journeyman_org IF NOT EXISTS FOR (n:_Org) REQUIRE n.id IS UNIQUE",
    "CREATE CONSTRAINT journeyman_note IF NOT EXISTS FOR (n:_Note) REQUIRE n.name IS UNIQUE",
    "CREATE CONSTRAINT journeyman_commit IF NOT EXISTS FOR (n:_Commit) REQUIRE (n.org, n.slot) IS UNIQUE",
)

# Neo4j doesn't index null, and sorts it last. A list is indexed, sorts before texts and numbers, and is in no range.
_NONE = ["none"]
_PARAMETER = re.compile(r"\$(?=\w)")
_TESTS = {
    "is": "{} = {}",
    # Only ever said of None. As two ranges it is sought in the index, where `<>` would go through all the records.
    "is not": f"({{0}} >= '' OR {{0}} >= {-(2**63)})",
    "in": "{} IN {}",
    ">": "{} > {}",
    "<=": "{} <= {}",
}


def indexes_of(kind: type[Node]) -> list[str]:
    name = kind.__name__
    return [
        f"CREATE INDEX `{name}.{field}` IF NOT EXISTS FOR (n:`{name}`) ON (n._org, n.`{field}`)"
        for field in ("id", *fields_of(kind))
    ]


class Neo4jRows(Rows):
    def __init__(self, run: Callable[[str, dict[str, object]], list[Any]], org: str, *, writes: bool) -> None:
        self._run = run
        self._org = org
        self._writes = writes

    def lock(self) -> None:
        self._all(_LOCK)

    def commits_since(self, known: Head) -> tuple[Head, list[str]]:
        """A writer waits for the lock, so that the latest commit has been applied whole."""
        org = f"{_LOCK} WITH o" if self._writes else "OPTIONAL MATCH (o:_Org {id: $org}) WITH o"
        numbers = f"CASE WHEN $known >= 0 AND head - $known <= {LOG_LENGTH} THEN range($known + 1, head) ELSE [] END"
        entries = f"COLLECT {{ UNWIND {numbers} AS number {_logged('number')} RETURN c.entry }}"
        query = f"{org} WITH coalesce(o.head, ['0', '']) AS both WITH toInteger(both[0]) AS head, both[1] AS token"
        number, token, found = self._all(f"{query} RETURN head, token, {entries}", known=known.number)[0]
        return Head(number, token), found

    def commit(self, writes: Writes, known: Head, head: Head, entry: str) -> bool:
        """It is one statement, so it needs no transaction around it."""
        rows = {row.id: self._properties(row) for row in writes.saved.values()}
        values = {
            "deleted": list(writes.deleted),
            "created": [rows.pop(id) for id in writes.created],
            "changed": list(rows.values()),
            "unlinked": list(writes.unlinked),
            "linked": [[*ends, role] for ends, role in writes.linked.items()],
            "known": list(map(str, known)),
            "head": list(map(str, head)),
        }
        try:
            return bool(self._all(_COMMIT, slot=head.number % LOG_LENGTH, entry=entry, **values))
        except ConstraintError as error:
            raise Conflict("A record that was to be new is there already.") from error

    def taken(self, ids: list[str]) -> dict[str, tuple[str, int]]:
        return self.versions(ids)

    def bodies(self, kind: str, ids: list[str]) -> list[tuple[str, str]]:
        query = f"UNWIND $ids AS id {_seek('n', 'id')} WHERE n._kind = $kind"
        return self._at_once(query, "[id, n._body]", ids=ids, kind=kind)

    def versions(self, ids: list[str]) -> dict[str, tuple[str, int]]:
        found = self._at_once(f"UNWIND $ids AS id {_seek('n', 'id')}", "[id, n._kind, n._version]", ids=ids)
        return {id: (kind, version) for id, kind, version in found}

    def select(self, kind: str, where: Sequence[Comparison], order: Order, limit: int | None) -> list[tuple[str, str]]:
        query = f"{_matching(kind, where, order.field)} {_ordered(order)}{'' if limit is None else ' LIMIT $limit'}"
        return self._all(f"{_planning(where)}{query} RETURN n.id, n._body", limit=limit, **_values(where))

    def select_each(self, kind: str, order: Order, spans: Sequence[tuple[Key, Key]], limit: int) -> list[list[str]]:
        field = f"n.`{order.field}`"
        within = f"MATCH (n:`{kind}`) WHERE n._org = $org AND {field} > after AND {field} <= until"
        first = f"COLLECT {{ {within} {_ordered(order)} LIMIT $limit RETURN n.id }}"
        query = f"UNWIND $spans AS span WITH span[0] AS after, span[1] AS until WITH {first} AS ids"
        return self._at_once(query, "ids", spans=spans, limit=limit)

    def count(self, kind: str, where: Sequence[Comparison]) -> int:
        query = f"{_planning(where)}{_matching(kind, where, 'id')} RETURN count(n)"
        return int(self._all(query, **_values(where))[0][0])

    def finds_any(self, searches: Sequence[Search]) -> list[bool]:
        tests, values = [], dict[str, object]()
        for number, (kind, where) in enumerate(searches):
            name = f"s{number}_"
            by_id = [each[:2] for each in where] == [("id", "in")]
            sought = f"UNWIND ${name}0 AS id {_seek('n', 'id')} WHERE n._kind = '{kind}'"
            tests.append(f"EXISTS {{ {sought if by_id else _matching(kind, where, 'id', name)} RETURN n }}")
            values |= _values(where, name)
        columns = ", ".join(f"{test} AS a{number}" for number, test in enumerate(tests))
        return list(self._all(f"{_planning(*(each.where for each in searches))}RETURN {columns}", **values)[0])

    def page(self, kind: str, after: str | None, limit: int) -> list[tuple[str, str]]:
        where = f"n._org = $org AND n.id {'>=' if after is None else '>'} $after AND n._kind = $kind"
        query = f"MATCH (n:_Record) WHERE {where} WITH n ORDER BY n._org, n.id LIMIT $limit RETURN n.id, n._body"
        return [(id, body) for id, body in self._all(query, kind=kind, after=after or "", limit=limit)]

    def save(self, kind: str, rows: Sequence[Row]) -> None:
        query = f"UNWIND $rows AS row MERGE (n:_Record {{_org: $org, id: row.id}}) SET n = row, n:`{kind}`"
        self._all(query, rows=[self._properties(row) for row in rows])

    def rewrite(self, bodies: Mapping[str, str]) -> None:
        self._all(f"UNWIND $rows AS row {_seek('n', 'row[0]')} SET n._body = row[1]", rows=list(bodies.items()))

    def delete(self, ids: list[str]) -> None:
        self._all(f"UNWIND $ids AS id {_seek('n', 'id')} DETACH DELETE n", ids=ids)

    def link(self, links: Sequence[Link]) -> None:
        self._for_each(links, "MERGE (a)-[r:`{type}`]->(b) SET r.role = link[2]")

    def unlink(self, links: Sequence[Link]) -> None:
        self._for_each(links, "MATCH (a)-[r:`{type}`]->(b) DELETE r")

    def links(self, ids: list[str], types: list[str], direction: Direction, *, onward: bool) -> dict[str, list[Link]]:
        any_type = "|".join(f"`{type}`" for type in types)
        left, right = ("-", "->") if direction == "out" else ("<-", "-")
        further = f"MATCH (s){left}[:{any_type}*0..]{right}(n) WITH DISTINCT n" if onward else "WITH s AS n"
        links = f"[(n){left}[r:{any_type}]{right}() | [startNode(r).id, type(r), endNode(r).id, r.role]]"
        found = self._at_once(f"UNWIND $ids AS id {_seek('s', 'id')} {further}", f"[n.id, {links}]", ids=ids)
        return {id: [] for id in ids} | {id: [Link(*each) for each in own] for id, own in found}

    def links_in_role(self, ends: list[str], type: str, role: str) -> list[Link]:
        query = f"UNWIND $ids AS id {_seek('n', 'id')} MATCH (n)<-[r:`{type}`]-(s) WHERE r.role = $role"
        return [Link(start, type, end, role) for start, end in self._at_once(query, "[s.id, id]", ids=ends, role=role)]

    def orgs(self) -> list[str]:
        return [org for (org,) in self._all("MATCH (o:_Org) RETURN o.id ORDER BY o.id")]

    def notes(self) -> dict[str, str]:
        return dict(self._all("MATCH (n:_Note) RETURN n.name, n.value"))

    def note(self, notes: Mapping[str, str]) -> None:
        query = "UNWIND $notes AS note MERGE (n:_Note {name: note[0]}) SET n.value = note[1]"
        self._all(query, notes=list(notes.items()))

    def _properties(self, row: Row) -> dict[str, object]:
        own = {"_org": self._org, "id": row.id, "_kind": row.kind, "_version": row.version, "_body": row.body}
        return {field: _NONE if key is None else key for field, key in row.keys.items()} | own

    def _for_each(self, links: Sequence[Link], action: str) -> None:
        """Run an action on links, in one statement for each type, since a type can't be a parameter."""
        ends = f"UNWIND $links AS link {_seek('a', 'link[0]')} {_seek('b', 'link[1]')}"
        for type in {link.type for link in links}:
            of_type = [[link.start, link.end, link.role] for link in links if link.type == type]
            self._all(f"{ends} {action.format(type=type)}", links=of_type)

    def _at_once(self, query: str, row: str, **values: object) -> list[Any]:
        """Fetch all rows in one record, since the driver spends far longer on a record than on a list's item."""
        return list(self._all(f"{query} RETURN collect({row})", **values)[0][0])

    def _all(self, query: str, **values: object) -> list[Any]:
        """Run a query with its parameters in one map. Neo4j would plan it anew for each mix of their lengths."""
        return self._run(_PARAMETER.sub("$given.", query), {"given": {"org": self._org, **values}})


def _seek(node: str, id: str) -> str:
    """Write a MATCH by ID with an index hint. A plan made on an empty store may scan, and would be kept."""
    return f"MATCH ({node}:_Record {{_org: $org, id: {id}}}) USING INDEX SEEK {node}:_Record(_org, id)"


def _matching(kind: str, where: Sequence[Comparison], fallback: str, name: str = "v") -> str:
    tests = [_test(each, f"${name}{i}") for i, each in enumerate(where)]
    field, *others = {each.field for each in where} or [fallback]
    hint = "" if others else f" USING INDEX n:`{kind}`(_org, `{field}`)"
    # A composite index is used only where each of its properties has a condition.
    return f"MATCH (n:`{kind}`){hint} WHERE n._org = $org AND {' AND '.join(tests or [f'n.`{fallback}` IS NOT NULL'])}"


def _test(comparison: Comparison, parameter: str) -> str:
    if comparison[:2] == ("id", "is not"):  # two ranges would lose the order, by which a first page stops early
        return "n.id IS NOT NULL"
    return _TESTS[comparison.operator].format(f"n.`{comparison.field}`", parameter)


def _planning(*wheres: Sequence[Comparison]) -> str:
    """Write a query's options. Only where it has a choice of index is a new plan worth its time as the store grows."""
    return "" if any(len({each.field for each in where}) > 1 for where in wheres) else "CYPHER replan=skip "


def _ordered(order: Order) -> str:
    """Write an ORDER BY with the org first, which is the index's own order, so that a limit can stop early."""
    way = "DESC" if order.descending else "ASC"
    return f"WITH n ORDER BY n._org {way}, n.`{order.field}` {way}{'' if order.field == 'id' else ', n.id'}"


def _values(where: Sequence[Comparison], name: str = "v") -> dict[str, object]:
    return {f"{name}{i}": _NONE if value is None else value for i, (_, _, value) in enumerate(where)}


def _logged(number: str) -> str:
    return f"MATCH (c:_Commit {{org: $org, slot: {number} % {LOG_LENGTH}}}) USING INDEX SEEK c:_Commit(org, slot)"


_LOCK = "MERGE (o:_Org {id: $org}) SET o.locked = true REMOVE o.locked"
"""Writers queue on the org's node, since Neo4j only isolates as far as read-committed."""
_ENDS = f"{_seek('a', 'link[0]')} {_seek('b', 'link[2]')}"
_COMMIT = f"""{_LOCK}
WITH o WHERE coalesce(o.head, ['0', '']) = $known
CALL () {{ UNWIND $deleted AS id {_seek("n", "id")} DETACH DELETE n }}
CALL () {{ UNWIND $created AS row CREATE (n:_Record) SET n = row SET n:$(row._kind) }}
CALL () {{ UNWIND $changed AS row {_seek("n", "row.id")} SET n = row }}
CALL () {{ UNWIND $unlinked AS link {_ENDS} MATCH (a)-[r]->(b) WHERE type(r) = link[1] DELETE r }}
CALL () {{ UNWIND $linked AS link {_ENDS} MATCH (a)-[r]->(b) WHERE type(r) = link[1] DELETE r }}
CALL () {{ UNWIND $linked AS link {_ENDS} CREATE (a)-[:$(link[1]) {{role: link[3]}}]->(b) }}
MERGE (c:_Commit {{org: $org, slot: $slot}})
SET c.entry = $entry, o.head = $head
RETURN true"""
