"""Goals, plans, tasks, checklists and decisions. Others act on them, so each change is a version, with its run."""

from datetime import date, datetime
from typing import Annotated, Literal

from pydantic import Field, StringConstraints

from journeyman import clock
from journeyman.graph.records.memory import Source
from journeyman.graph.records.org import Person
from journeyman.graph.records.sessions import Edition, Memo, Run, Tick, WorkKind, WorkState, memo_id
from journeyman.graph.records.spaces import Space
from journeyman.graph.records.values import Email, Name, Sentence, Value
from journeyman.graph.store import Transaction
from journeyman.memory.knowledge.knowledge import Knowledge
from journeyman.memory.sessions import actions, kept_items, runs
from journeyman.memory.sessions.checkpoints import tagged
from journeyman.memory.sessions.kept_items import Placed
from journeyman.memory.sessions.reach import AppReach
from journeyman.memory.sessions.routing import Router
from journeyman.org.access import client_names
from journeyman.org.audit import audit
from journeyman.org.people import directory
from journeyman.outcomes import Refused
from journeyman.policy.authority import Caller
from journeyman.redacting import without_secrets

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
    owner: Email | None = Field(default=None, description="A colleague's address")
    due: date | None = None


class Edit(Value):
    version: int = Field(description="The version that the change was made to")
    title: Sentence | None = None
    details: Details | None = None
    steps: list[StepGiven] | None = Field(default=None, max_length=100, description="All of them")
    state: WorkState | None = None
    owner: Email | None = Field(default=None, description="A colleague's address")
    due: date | None = None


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
    owner: str | None = None
    due: date | None = None


class WorkItemResult(Value):
    outcome: Literal["kept"] = "kept"
    item: Placed
    now: Version


def create(tx: Transaction, caller: Caller, id: str, new: NewWork) -> WorkItemResult:
    reach = AppReach(tx, caller)
    run = runs.working(reach, id)
    first = _edition(reach, run, 1, new.title, new.details, new.steps, "open")
    first = first.model_copy(update={"owner": new.owner and directory.person(tx, new.owner).id, "due": new.due})
    text = actions.worded(tx, new.kind, first)
    memo = kept_items.keep(
        reach, run, new.kind, text, Router(reach, run).route(text, tagged(reach, run, new.stretch, here=True))
    )
    if memo is None:
        raise Refused("erased", "That was erased, and can't be brought back in this session.", "Start a new one.")
    return _view(reach, memo if memo.editions else actions.with_edition(tx, memo, first))


def edit(tx: Transaction, caller: Caller, id: str, item: str, change: Edit) -> WorkItemResult:
    reach = AppReach(tx, caller)
    run = runs.working(reach, id)
    memo = _seen(reach, run, item)
    source, last = tx.need(Source, item), memo.editions[-1]
    steps = [StepGiven(**dict(each)) for each in last.steps] if change.steps is None else change.steps
    details = last.details if change.details is None else change.details
    new = _edition(reach, run, last.number + 1, change.title or last.title, details, steps, change.state or last.state)
    owner = directory.person(tx, change.owner).id if change.owner else last.owner
    new = new.model_copy(update={"owner": owner, "due": change.due or last.due})
    text = actions.worded(tx, memo.kind, new)
    if text == source.body and (
        change.version == last.number or (change.version + 1, run.id) == (last.number, last.run)
    ):
        return _view(reach, memo)
    if change.version != last.number:
        message = f"It is now at version {last.number}, by {tx.need(Person, last.by).name}."
        raise Refused("stale-edit", message, "Open it again, and make the change to that version.")
    _check_change(reach, run, memo, source, text)
    memo = actions.revise(tx, caller.id, memo, new)
    actions.call_follower(tx, memo)
    return _view(reach, memo)


def listing(tx: Transaction, caller: Caller, id: str, ended: bool) -> list[WorkItemResult]:
    """List the work items in the run's space, those that wait in the pool for it, and the person's own actions."""
    reach = AppReach(tx, caller)
    run = runs.working(reach, id)
    known, space = Knowledge.of(tx, runs.audience(reach, run)), runs.current(reach, run)
    here = kept_items.kept_in(tx, known, space.id) if space else []
    pooled = [
        each
        for each in kept_items.kept_in(tx, known, reach.own_id("pool"))
        if each[0].waits_for == (space and space.id)
    ]
    own = [each.memo for each in actions.seen(known, actions.concerning(tx, reach.person.id)) if each.memo.following]
    work = {memo.id: memo for memo in (*(memo for memo, _ in (*here, *pooled)), *own) if memo.editions}.values()
    found = [memo for memo in work if ended or memo.editions[-1].state == "open"][:100]
    audit.record(tx, caller.id, "read.page", run.id, sources=[memo.source for memo in found])
    return [_view(reach, memo) for memo in found]


def versions(tx: Transaction, source: str) -> list[Version]:
    """List a work item's versions, oldest first. The caller has already been found to see its source."""
    memo = tx.get(Memo, memo_id(source))
    return [_version(tx, edition) for edition in memo.editions] if memo else []


def _check_change(reach: AppReach, run: Run, memo: Memo, source: Source, text: str) -> None:
    space = reach.tx.need(Space, source.space)
    if space.kind == "thread":  # an action that a worker keeps for those who were on one message
        if reach.person.id not in (memo.person, memo.editions[-1].owner):
            raise Refused("not-yours", "Only its owner and whoever asked for it can change it.", "Ask one of them.")
        if not {*run.clients, *client_names.clients_in(reach.tx, text)} <= {space.client}:
            raise Refused("client-wall", kept_items.REASONS["client-wall"], "Change it in a new session.")
        return
    route = Router(reach, run).route(text, [space])
    if space.kind == "pool":
        kept_items.mark(reach.tx, memo, route.clients)
    elif route.waits:
        rule = "client-wall" if route.waits == "client-wall" else "not-yours"
        raise Refused(
            rule, kept_items.REASONS[route.waits], "Change it in a new session there, or ask one of its members."
        )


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


def _view(reach: AppReach, memo: Memo) -> WorkItemResult:
    return WorkItemResult(item=kept_items.view(reach, memo), now=_version(reach.tx, memo.editions[-1]))


def _version(tx: Transaction, edition: Edition) -> Version:
    fields = edition.model_dump(exclude={"number", "by", "owner"})
    owner = tx.need(Person, edition.owner).name if edition.owner else None
    return Version(**fields, owner=owner, version=edition.number, by=tx.need(Person, edition.by).name)
