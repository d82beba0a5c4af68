"""Where a worker stands: whether it is stopped, and who answers for it."""

from datetime import UTC, datetime, time, timedelta

from journeyman import clock
from journeyman.graph.records.limits import EVERYTHING, Stop
from journeyman.graph.records.org import Person
from journeyman.graph.records.workers import Worker, WorkerState
from journeyman.graph.store import Transaction
from journeyman.policy.running import Tenure


def stop_on(tx: Transaction, scope: str | None) -> Stop | None:
    """Return the stop on a client's ID or on EVERYTHING, if there is one."""
    return tx.get(Stop, f"stop_{scope}") if scope else None


def state_of(tx: Transaction, worker: Worker) -> WorkerState:
    """Return a worker's state, allowing for a stop on everything, which leaves its own state as it was."""
    return "paused" if worker.state == "active" and stop_on(tx, EVERYTHING) else worker.state


def tenure_of(tx: Transaction, worker: Worker) -> Tenure:
    ends = datetime.combine(worker.until, time(), UTC) + timedelta(days=1)
    return Tenure(clock.now(), tx.need(Person, worker.master).left, worker.review_due, ends)


def admins(tx: Transaction) -> list[Person]:
    return [person for person in tx.find(Person, admin=True, order="email") if not person.left]


def answering_for(tx: Transaction, worker: Worker) -> Person:
    """Return who answers for a worker: its master, or if they have left the backup, and after that an admin."""
    named = (tx.need(Person, id) for id in (worker.master, worker.backup))
    return next((person for person in named if not person.left), None) or admins(tx)[0]
