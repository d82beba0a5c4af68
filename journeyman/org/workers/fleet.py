"""The org's workers, a page at a time. A page costs the same however many there are."""

from typing import NamedTuple, get_args

from journeyman.graph.ids import name_key
from journeyman.graph.records.workers import Worker, WorkerState
from journeyman.graph.store import Between, Condition, OneOf, Transaction
from journeyman.org.workers import workers
from journeyman.policy.authority import Caller

_LAST_LETTER = "\U0010ffff"


class FleetFilter(NamedTuple):
    starting: str = ""
    state: WorkerState | None = None
    """Without one, all but the retired."""
    mine: bool = False
    after: str = ""


class FleetPage(NamedTuple):
    workers: list[workers.WorkerView]
    next_after: str | None


def page(tx: Transaction, caller: Caller, wanted: FleetFilter, size: int) -> FleetPage:
    start = name_key(wanted.starting)
    state = wanted.state or OneOf(["active", "paused"])
    whose: list[dict[str, Condition]] = [{"master": caller.id}, {"backup": caller.id}] if wanted.mine else [{}]
    # A range leaves out its lower end, so a name that is typed in full is looked up apart.
    names: list[Condition] = [Between(max(start, wanted.after), start + _LAST_LETTER), *[start] * (not wanted.after)]
    found = {
        worker.key: worker
        for where in whose
        for key in names
        for worker in tx.find(Worker, order="key", limit=size + 1, key=key, state=state, **where)
    }
    keys = sorted(found)[:size]
    return FleetPage([workers.view(tx, caller, found[key]) for key in keys], keys[-1] if len(found) > size else None)


def census(tx: Transaction, caller: Caller) -> dict[str, int]:
    return {state: tx.count(Worker, state=state) for state in get_args(WorkerState)}
