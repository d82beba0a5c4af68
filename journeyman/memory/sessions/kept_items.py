"""Keeping, moving and showing single items. Each is a source, so search, walls and erasure treat it like any other."""

from collections.abc import Iterable, Sequence
from datetime import datetime, timedelta
from typing import Literal

from pydantic import Field

from journeyman import clock
from journeyman.graph.ids import name_key, stable_id
from journeyman.graph.records.knowledge import Record
from journeyman.graph.records.memory import DERIVED_FROM, Origin, Source
from journeyman.graph.records.sessions import KEPT_IN, Memo, MemoKind, PoolDigest, Run, Wait, memo_id
from journeyman.graph.records.spaces import Space, Thread
from journeyman.graph.records.values import Value
from journeyman.graph.store import Link, Transaction
from journeyman.memory.erasure import forgetting
from journeyman.memory.knowledge.knowledge import Knowledge
from journeyman.memory.queues import to_index, to_redraw
from journeyman.memory.sessions.reach import AppReach
from journeyman.memory.sessions.routing import Route
from journeyman.org import legal_holds
from journeyman.org.audit import audit
from journeyman.org.spaces import spaces

WEEK = timedelta(days=7)
REASONS: dict[Wait, str] = {
    "no-space": "Nothing says which space it belongs to.",
    "unlinked": "Its repository is not linked yet.",
    "client-wall": "It may hold a client's material, and was meant for another place.",
    "read-only": "You can't write in the space that it was meant for.",
}


class Named(Value):
    id: str
    name: str


class Placed(Value):
    id: str
    kind: MemoKind
    text: str
    lane: Literal["personal", "pool", "space"]
    spaces: list[Named]
    shared: bool = Field(description="Others than its person can see it")
    time: datetime
    why: str | None = Field(description="Why it waits in the pool")
    suggestion: Named | None


def keep(
    reach: AppReach,
    run: Run,
    kind: MemoKind,
    text: str,
    route: Route,
    *,
    rests_on: Sequence[str] = (),
    copy: str | None = None,
) -> Memo | None:
    """Keep an item, or return None if it was erased before. The same words are one item, which gains a space."""
    tx, words = reach.tx, stable_id("dg", reach.person.id, kind, name_key(text).rstrip("."))
    id = stable_id("src", run.id, words, route.waits_for or route.spaces[0].id)
    if forgetting.is_barred(tx, id):
        return None
    for twin in tx.find(Source, digest=words):
        if memo := tx.need(Memo, memo_id(id)) if twin.id == id else _merged(reach, twin, route):
            return memo
    if tx.get(Source, id):  # a work item that has been edited since
        return tx.need(Memo, memo_id(id))
    origin = Origin(app=run.app, run=run.id, sources=(*filter(None, [copy]), *rests_on))
    more = {"kept_as": kind, "rests_on": rests_on, "attached_to": copy, "digest": words}
    tx.put(source_for(reach, id, text, route, origin).but(**more))
    tx.link(Link(id, DERIVED_FROM, each) for each in rests_on)
    audit.record(tx, reach.caller.id, "item.keep", id, run=run.id)
    return move(
        reach, tx.put(Memo(id=memo_id(id), source=id, person=reach.person.id, kind=kind, changed=clock.now())), route
    )


def source_for(reach: AppReach, id: str, text: str, route: Route, origin: Origin) -> Source:
    person, space = reach.person, route.spaces[0]
    thread = reach.tx.put(Thread(id=f"th_{id}", space=space.id, assigned=next(iter(route.clients), None)))
    address = spaces.address_in(space, reach.caller.id, person.id, origin)
    return Source(
        id=id,
        address=address.model_copy(update={"spaces": tuple(each.id for each in route.spaces)}),
        space=space.id,
        thread=thread.id,
        ref=id,
        author=person.id,
        author_name=person.name,
        parties=(person.email,),
        time=clock.now(),
        dated=True,
        subject="",
        body=text,
        is_mail=False,
        may_hold=route.clients[1:],
    )


def move(reach: AppReach, memo: Memo, route: Route) -> Memo:
    """Move an item to other spaces. Its address stays as it was written."""
    tx, (first, *others) = reach.tx, route.spaces
    source = tx.need(Source, memo.source)
    if {source.space, *source.also_in} - {each.id for each in route.spaces}:
        legal_holds.seal(tx, source)
    if source.space != first.id:
        source = without_records(tx, source)
    tx.put(tx.need(Thread, source.thread).but(space=first.id, assigned=next(iter(route.clients), None)))
    source = source.but(space=first.id, also_in=[each.id for each in others], may_hold=route.clients[1:])
    to_index.queue(tx, [tx.put(source)])
    tx.unlink(tx.neighbours([memo.id], KEPT_IN))
    tx.link(Link(memo.id, KEPT_IN, each.id) for each in route.spaces)
    if route.waits and not tx.get(PoolDigest, f"pd_{memo.person}"):
        tx.put(PoolDigest(id=f"pd_{memo.person}", person=memo.person, due=clock.now() + WEEK))
    return tx.put(memo.but(waits=route.waits, waits_for=route.waits_for, suggestion=None))


def marked(tx: Transaction, memo: Memo) -> tuple[str, ...]:
    """Return the clients whose material an item may hold, where its space doesn't say."""
    source = tx.need(Source, memo.source)
    return tuple(filter(None, [tx.need(Thread, source.thread).assigned, *source.may_hold]))


def mark(tx: Transaction, memo: Memo, clients: Sequence[str]) -> Source:
    now, source = list(dict.fromkeys([*marked(tx, memo), *clients])), tx.need(Source, memo.source)
    tx.put(tx.need(Thread, source.thread).but(assigned=next(iter(now), None)))
    return tx.put(source.but(may_hold=now[1:]))


def without_records(tx: Transaction, source: Source) -> Source:
    """Drop a source's records, since what was confirmed or approved was these words in this space."""
    forgetting.drop_derived(tx, [record.id for record in tx.find(Record, source=source.id)])
    to_redraw.after_change(tx, source.space, source.author)
    return source.but(noted_by=None)


def kept_in(tx: Transaction, known: Knowledge, space: str) -> list[tuple[Memo, Source]]:
    """List a space's items that the audience may see, the latest first."""
    found = tx.get_many(Memo, (link.start for link in tx.neighbours([space], KEPT_IN, "in"))).values()
    latest = sorted(found, key=lambda memo: memo.changed, reverse=True)[:500]
    seen = known.sources(memo.source for memo in latest)
    return [(memo, seen[memo.source][0]) for memo in latest if memo.source in seen]


def view(reach: AppReach, memo: Memo) -> Placed:
    source = reach.tx.need(Source, memo.source)
    space = reach.tx.need(Space, source.space)
    return Placed(
        id=source.id,
        kind=memo.kind,
        text=source.body,
        lane="pool" if memo.waits else "personal" if space.kind == "own" else "space",
        spaces=_named(reach, [source.space, *source.also_in]),
        shared=space.person is None,
        time=memo.changed,
        why=REASONS[memo.waits] if memo.waits else None,
        suggestion=next(iter(_named(reach, filter(None, [memo.suggestion, memo.waits_for]))), None),
    )


def _named(reach: AppReach, ids: Iterable[str]) -> list[Named]:
    return [Named(id=space.id, name=space.name) for id in ids if (space := reach.space(id))]


def _merged(reach: AppReach, twin: Source, route: Route) -> Memo | None:
    """Merge an item into its twin. Return None if they are on two sides of a wall, or one is private."""
    tx, memo = reach.tx, reach.tx.need(Memo, memo_id(twin.id))
    held = [tx.need(Space, id) for id in (twin.space, *twin.also_in)]
    clients = set(marked(tx, memo) or reach.facts(held[0]).clients)
    wanted = set(route.clients or reach.facts(route.spaces[0]).clients)
    if memo.waits and clients and not wanted:  # an app's memory file carries the words into later runs
        return memo
    if clients != wanted or memo.editions[1:]:
        return None
    new = [space for space in route.spaces if space not in held]
    if not new or (route.waits and not route.waits_for):
        return memo
    if memo.waits and not route.waits:
        return move(reach, memo, route)
    return None if any(space.private for space in (*held, *new)) else move(reach, memo, Route([*held, *new]))
