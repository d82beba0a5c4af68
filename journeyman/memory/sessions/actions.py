"""Actions, which are work items with an owner and a date. Apps and workers keep and change them in the same way."""

from collections.abc import Collection, Iterable
from datetime import timedelta
from typing import NamedTuple

from journeyman import clock
from journeyman.graph.records.jobs import Job
from journeyman.graph.records.memory import DERIVED_FROM, Origin, Source
from journeyman.graph.records.org import Person
from journeyman.graph.records.sessions import COUNTS_FOR, KEPT_IN, OWNED_BY, Edition, Memo, memo_id
from journeyman.graph.records.spaces import LINKED_TO, Space, Thread
from journeyman.graph.records.workers import Worker
from journeyman.graph.store import Link, Transaction
from journeyman.mailbox.jobs import jobs
from journeyman.memory.knowledge.knowledge import Knowledge
from journeyman.memory.queues import to_index
from journeyman.memory.queues.to_extract import AS_KEPT
from journeyman.memory.sessions import kept_items
from journeyman.org import legal_holds
from journeyman.org.audit import audit
from journeyman.org.spaces import spaces
from journeyman.outcomes import Refused

MOST_VERSIONS = 500
RECENTLY = timedelta(days=30)


class Action(NamedTuple):
    memo: Memo
    source: Source
    client: str | None

    @property
    def now(self) -> Edition:
        return self.memo.editions[-1]

    @property
    def is_open(self) -> bool:
        return self.now.state == "open"


def keep(
    tx: Transaction, id: str, space: Space, asker: Person, parties: Iterable[str], first: Edition, read: tuple[str, ...]
) -> Memo:
    """Keep an action that a worker was asked to track. In a conversation's space, only its parties see it.

    `read` is what a chat model had read when it worded the action. A reader must be able to see that too.
    """
    source = Source(
        id=id,
        address=spaces.address_in(space, asker.id, asker.id, Origin(app=first.app, run=first.run, sources=read)),
        space=space.id,
        thread=tx.put(Thread(id=f"th_{id}", space=space.id)).id,
        ref=id,
        author=asker.id,
        author_name=asker.name,
        parties=tuple(sorted(parties)),
        time=clock.now(),
        dated=True,
        subject="",
        body=worded(tx, "task", first),
        is_mail=False,
        kept_as="task",
        rests_on=read,
    )
    to_index.queue(tx, [tx.put(source)])
    tx.link(Link(id, DERIVED_FROM, each) for each in tx.get_many(Source, read))
    audit.record(tx, first.by, "item.keep", id, run=first.run)
    memo = with_edition(tx, Memo(id=memo_id(id), source=id, person=asker.id, kind="task", changed=clock.now()), first)
    tx.link([Link(memo.id, KEPT_IN, space.id)])
    return memo


def share(tx: Transaction, action: Action, space: Space, by: str) -> None:
    """Move an action from its conversation to a place's space."""
    legal_holds.seal(tx, action.source)
    tx.put(tx.need(Thread, action.source.thread).but(space=space.id))
    to_index.queue(tx, [tx.put(action.source.but(space=space.id))])
    tx.unlink(tx.neighbours([action.memo.id], KEPT_IN))
    tx.link([Link(action.memo.id, KEPT_IN, space.id)])
    audit.record(tx, by, "note.share", action.source.id, space=space.id)


def revise(tx: Transaction, by: str, memo: Memo, new: Edition) -> Memo:
    """Store a work item's next version. A new owner becomes a party to it."""
    if len(memo.editions) >= MOST_VERSIONS:
        raise Refused("too-many-versions", f"It has {MOST_VERSIONS} versions.", "Make a new item.")
    source, text = tx.need(Source, memo.source), worded(tx, memo.kind, new)
    legal_holds.seal(tx, source)
    source = kept_items.without_records(tx, source).but(body=text, text=None, passages=(), digest="", time=clock.now())
    if new.owner and tx.need(Space, source.space).kind == "thread":
        source = source.but(parties=sorted({*source.parties, tx.need(Person, new.owner).email}))
    # A decision that was dropped is no record.
    to_index.queue(tx, [tx.put(source.but(noted_by=AS_KEPT if new.state == "dropped" else None))])
    audit.record(tx, by, "source.revise", source.id, run=new.run)
    last = memo.editions[-1]
    if memo.following and (new.owner, new.due, new.state) != (last.owner, last.due, last.state):
        memo = memo.but(following=memo.following.model_copy(update={"chased": (), "given_up": False}))
    return with_edition(tx, memo, new)


def with_edition(tx: Transaction, memo: Memo, edition: Edition) -> Memo:
    memo = tx.put(memo.but(editions=(*memo.editions, edition), changed=clock.now()))
    tx.link([Link(memo.id, OWNED_BY, edition.owner)] if edition.owner else [])
    return memo


def call_follower(tx: Transaction, memo: Memo) -> None:
    """Have the worker that follows an action look at it again, after a change that it had no part in."""
    job = tx.get(Job, memo.following.job) if memo.following else None
    if job and job.state in ("waiting", "done") and tx.need(Worker, job.worker).state != "retired":
        jobs.run(tx, job.but(due=None), memo.editions[-1].by)


def worded(tx: Transaction, kind: str, edition: Edition) -> str:
    heading = f"{kind.capitalize()}{f' ({edition.state})' * (edition.state != 'open')}: {edition.title}"
    terms = [f"owner: {tx.need(Person, edition.owner).name}"] if edition.owner else []
    terms += [f"due {edition.due.day} {edition.due:%B %Y}"] if edition.due else []
    steps = [f"- [{'x' if step.done else ' '}] {step.text}" for step in edition.steps]
    return "\n".join(filter(None, [heading + f" ({', '.join(terms)})" * bool(terms), edition.details, *steps]))


def concerning(tx: Transaction, person: str) -> list[Memo]:
    """List the actions that a person owns or asked for, if they are open or have ended lately."""
    owned = tx.get_many(Memo, (link.start for link in tx.neighbours([person], OWNED_BY, "in")))
    found = owned | {each.id: each for each in tx.find(Memo, person=person, kind="task")}
    return [
        each
        for each in found.values()
        if (now := each.editions[-1]).owner and person in (each.person, now.owner)
        if now.state == "open" or clock.now() - now.time < RECENTLY
    ]


def of_places(tx: Transaction, places: Collection[str]) -> list[Memo]:
    """List the tasks that are kept in these places' spaces, or that count for them."""
    linked = [link.start for link in tx.neighbours(places, LINKED_TO, "in")]
    links = [*tx.neighbours(linked, KEPT_IN, "in"), *tx.neighbours(places, COUNTS_FOR, "in")]
    return [each for each in tx.get_many(Memo, {link.start for link in links}).values() if each.kind == "task"]


def seen(known: Knowledge, memos: Iterable[Memo]) -> list[Action]:
    """Keep those that an audience may see: the earliest due first, and those without a date last."""
    wanted = {each.source: each for each in memos}
    found = [
        Action(wanted[id], source, min(facts.clients | facts.may_hold, default=None))
        for id, (source, facts) in known.sources(wanted).items()
    ]
    return sorted(found, key=lambda each: (not each.now.due, each.now.due, each.source.came_in, each.now.title))
