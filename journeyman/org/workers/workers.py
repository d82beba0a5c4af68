"""Looking workers up."""

from datetime import date, datetime
from decimal import Decimal

from pydantic import Field

from journeyman import clock
from journeyman.graph.ids import name_key
from journeyman.graph.records.conversations import Request
from journeyman.graph.records.mail import Mailbox
from journeyman.graph.records.org import Person
from journeyman.graph.records.values import Value
from journeyman.graph.records.workers import Autonomy, Worker, WorkerState
from journeyman.graph.store import Transaction
from journeyman.org import places
from journeyman.org.access.readers import as_reader, reader_for
from journeyman.org.budget import ledger
from journeyman.org.people import directory
from journeyman.org.workers import worker_state
from journeyman.outcomes import Refused
from journeyman.policy.authority import Caller

_AWAITING_TEST = "Its test message has not come back yet. See `journeyman mail outbox`."


class WorkerView(Value):
    id: str
    name: str
    email: str
    state: WorkerState
    reason: str
    purpose: str
    role: str | None
    master: str
    master_name: str
    backup: str
    backup_name: str
    places: list[str]
    autonomy: Autonomy
    until: date
    spend_limit: Decimal
    call_limit: int
    spend_this_month: Decimal
    calls_today: int
    review_due: datetime
    last_active: datetime | None = Field(description="Its last message. Only for those who answer for it")
    yours: bool = Field(description="The caller is an admin, its master or its backup")
    reachable: bool
    unreachable_because: str | None
    awaiting_test: bool = Field(description="Its test message is out, and nothing has failed so far")


def lookup(tx: Transaction, name: str) -> Worker | None:
    """Find a worker by its name, its address or its ID."""
    found = next(iter(tx.find(Worker, key=name_key(name))), None) or directory.holder_of(tx, name)
    return found if isinstance(found, Worker) else tx.get(Worker, name)


def named(tx: Transaction, name: str) -> Worker:
    if worker := lookup(tx, name):
        return worker
    raise Refused("unknown-worker", f"There is no worker named {name!r}.", "See `journeyman worker list`.")


def deciders(tx: Transaction, worker: Worker) -> list[str]:
    """List who decides about a worker: its master, and the backup if the master has left or the review is overdue."""
    absent = tx.need(Person, worker.master).left or worker.review_due <= clock.now()
    return [worker.master, worker.backup] if absent else [worker.master]


def show(tx: Transaction, caller: Caller, name: str) -> WorkerView:
    return view(tx, caller, named(tx, name))


def listing(tx: Transaction, caller: Caller) -> list[WorkerView]:
    return [view(tx, caller, worker) for worker in tx.find(Worker, order="key")]


def display_name(worker: Worker) -> str:
    return worker.name.title() if worker.name.islower() else worker.name


def view(tx: Transaction, caller: Caller, worker: Worker) -> WorkerView:
    reader = reader_for(tx, caller)
    assigned = places.joined_by(tx, worker.id).values()
    master = tx.need(Person, worker.master)
    backup = tx.need(Person, worker.backup)
    answers_for_it = caller.admin or caller.id in (worker.master, worker.backup)
    trouble, last = _unreachable_because(tx, worker), tx.find(Request, worker=worker.id, order="-stored", limit=1)
    budget, state = ledger.budget_of(tx, worker.id), worker_state.state_of(tx, worker)
    return WorkerView(
        **worker.model_dump(include=set(WorkerView.model_fields) - {"master", "backup", "state", "reason", "purpose"}),
        state=state,
        reason="Everything is stopped." if state != worker.state else worker.reason if answers_for_it else "",
        purpose=worker.purpose if answers_for_it or as_reader(tx, worker).clients <= reader.clients else "",
        spend_this_month=ledger.dollars(budget.spent),
        calls_today=budget.calls,
        master=master.email,
        master_name=master.name,
        backup=backup.email,
        backup_name=backup.name,
        places=sorted(place.name for place in assigned if answers_for_it or places.knows_of(reader, place)),
        last_active=next((each.stored for each in last if answers_for_it), None),
        yours=answers_for_it,
        reachable=trouble is None,
        unreachable_because=trouble,
        awaiting_test=trouble == _AWAITING_TEST,
    )


def _unreachable_because(tx: Transaction, worker: Worker) -> str | None:
    if worker.mailbox is None:
        return "It has no mailbox. Give it one with `journeyman worker mailbox set`."
    mailbox = tx.need(Mailbox, worker.mailbox)
    waiting = _AWAITING_TEST if worker.probe else None
    return mailbox.reading_fault or mailbox.sending_fault or waiting
