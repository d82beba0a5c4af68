"""Goals, plans, tasks, checklists and decisions. Others act on them, so each change is a version, with its run."""

from datetime import datetime
from typing import Annotated, Literal

from pydantic import Field, StringConstraints

from journeyman import clock
from journeyman.graph.records.memory import Source
from journeyman.graph.records.org import Person
from journeyman.graph.records.sessions import Edition, Memo, Run, Tick, WorkKind, WorkState, memo_id
from journeyman.graph.records.spaces import Space
from journeyman.graph.records.values import Name, Sentence, Value
from journeyman.graph.store import Transaction
from journeyman.memory.knowledge.knowledge import Knowledge
from journeyman.memory.queues import to_index
from journeyman.memory.queues.to_extract import AS_KEPT
from journeyman.memory.sessions import kept_items, runs
from journeyman.memory.sessions.checkpoints import tagged
from journeyman.memory.sessions.kept_items import Placed
from journeyman.memory.sessions.reach import AppReach
from journeyman.memory.sessions.routing import Router
from journeyman.org import legal_holds
from journeyman.org.audit import audit
from journeyman.outcomes import Refused
from journeyman.policy.authority import Caller
from journeyman.redacting import without_secrets

MOST_VERSIONS = 500
Details = Annotated[str, StringConstraints(strip_whitespace=True, max_length=8000)]


class StepGiven(Value):
    text: Sentence
    done: bool = False


class NewWork(Value):
    kind: WorkKind
    title: Sentence
    details: Details = ""
    steps: list[StepGiven] = Field(default=[], max_length=100)
    stretch: list[Name] = Field(default=[], max_length=10)


class Edit(Value):
    version: int = Field(description="The version that the change was made to")
    title: Sentence | None = None
    details: Details | None = None
    steps: list[StepGiven] | None = Field(default=None, max_length=100, description="All of them")
    state: WorkState | None = None


class Version(Value):
    version: int
    title: str
    details: str
    steps: list[Tick]
    state: WorkState
    by: str
    app: str
    run: str
    time: datetime


class WorkItemResult(Value):
    outcome: Literal["kept"] = "kept"
    item: Placed
    now: Version


def create(tx: Transaction, caller: Caller, id: str, new: NewWork) -> WorkItemResult:
    reach = AppReach(tx, caller)
    run = runs.working(reach, id)
    first = _edition(reach, run, 1, new.title, new.details, new.steps, "open")
    text = _worded(new.kind, first)
    memo = kept_items.keep(
        reach, run, new.kind, text, Router(reach, run).route(text, tagged(reach, run, new.stretch, here=True))
    )
    if memo is None:
        raise Refused("erased", "That was erased, and can't be brought back in this session.", "Start a new one.")
    return _view(reach, memo if memo.editions else tx.put(memo.but(editions=[first])))


def edit(tx: Transaction, caller: Caller, id: str, item: str, change: Edit) -> WorkItemResult:
    reach = AppReach(tx, caller)
    run = runs.working(reach, id)
    memo = _seen(reach, run, item)
    source, last = tx.need(Source, item), memo.editions[-1]
    steps = [StepGiven(**dict(each)) for each in last.steps] if change.steps is None else change.steps
    details = last.details if change.details is None else change.details
    new = _edition(reach, run, last.number + 1, change.title or last.title, details, steps, change.state or last.state)
    text = _worded(memo.kind, new)
    if text == source.body and (
        change.version == last.number or (change.version + 1, run.id) == (last.number, last.run)
    ):
        return _view(reach, memo)
    if change.version != last.number:
        message = f"It is now at version {last.number}, by {tx.need(Person, last.by).name}."
        raise Refused("stale-edit", message, "Open it again, and make the change to that version.")
    source = _to_change(reach, run, memo, source, text)
    legal_holds.seal(tx, source)
    source = kept_items.without_records(tx, source).but(body=text, text=None, passages=(), digest="", time=clock.now())
    # A decision that was dropped is no record.
    to_index.queue(tx, [tx.put(source.but(noted_by=AS_KEPT if new.state == "dropped" else None))])
    audit.record(tx, caller.id, "source.revise", item, run=run.id)
    return _view(reach, tx.put(memo.but(editions=(*memo.editions, new), changed=clock.now())))


def listing(tx: Transaction, caller: Caller, id: str, ended: bool) -> list[WorkItemResult]:
    """List the work items in the run's space, and those that wait in the pool for it."""
    reach = AppReach(tx, caller)
    run = runs.working(reach, id)
    known, space = Knowledge.of(tx, runs.audience(reach, run)), runs.current(reach, run)
    here = kept_items.kept_in(tx, known, space.id) if space else []
    pooled = [
        each
        for each in kept_items.kept_in(tx, known, reach.own_id("pool"))
        if each[0].waits_for == (space and space.id)
    ]
    work = [memo for memo, _ in (*here, *pooled) if memo.editions]
    found = [memo for memo in work if ended or memo.editions[-1].state == "open"][:100]
    audit.record(tx, caller.id, "read.page", run.id, sources=[memo.source for memo in found])
    return [_view(reach, memo) for memo in found]


def versions(tx: Transaction, source: str) -> list[Version]:
    """List a work item's versions, oldest first. The caller has already been found to see its source."""
    memo = tx.get(Memo, memo_id(source))
    return [_version(tx, edition) for edition in memo.editions] if memo else []


def _to_change(reach: AppReach, run: Run, memo: Memo, source: Source, text: str) -> Source:
    space = reach.tx.need(Space, source.space)
    if len(memo.editions) >= MOST_VERSIONS:
        raise Refused("too-many-versions", f"It has {MOST_VERSIONS} versions.", "Make a new item.")
    route = Router(reach, run).route(text, [space])
    if space.kind == "pool":
        return kept_items.mark(reach.tx, memo, route.clients)
    if route.waits:
        rule = "client-wall" if route.waits == "client-wall" else "not-yours"
        raise Refused(
            rule, kept_items.REASONS[route.waits], "Change it in a new session there, or ask one of its members."
        )
    return source


def _seen(reach: AppReach, run: Run, item: str) -> Memo:
    memo = reach.tx.get(Memo, memo_id(item))
    if memo and memo.editions and Knowledge.of(reach.tx, runs.audience(reach, run)).sees([item]):
        return memo
    raise Refused("unknown-item", f"This session knows of no work item {item}.", "Use an ID from `work_list`.")


def _edition(
    reach: AppReach, run: Run, number: int, title: str, details: str, steps: list[StepGiven], state: WorkState
) -> Edition:
    return Edition(
        number=number,
        title=without_secrets(title),
        details=without_secrets(details),
        steps=tuple(Tick(text=without_secrets(step.text), done=step.done) for step in steps),
        state=state,
        by=reach.person.id,
        run=run.id,
        app=run.app,
        time=clock.now(),
    )


def _worded(kind: str, edition: Edition) -> str:
    heading = f"{kind.capitalize()}{f' ({edition.state})' * (edition.state != 'open')}: {edition.title}"
    steps = [f"- [{'x' if step.done else ' '}] {step.text}" for step in edition.steps]
    return "\n".join(filter(None, [heading, edition.details, *steps]))


def _view(reach: AppReach, memo: Memo) -> WorkItemResult:
    return WorkItemResult(item=kept_items.view(reach, memo), now=_version(reach.tx, memo.editions[-1]))


def _version(tx: Transaction, edition: Edition) -> Version:
    fields = edition.model_dump(exclude={"number", "by"})
    return Version(**fields, version=edition.number, by=tx.need(Person, edition.by).name)
