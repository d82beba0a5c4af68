"""Retiring a worker. Its places keep their knowledge, and its own memory goes to a successor or the archive."""

from collections import Counter

from journeyman.graph.records.approvals import PENDING, Approval
from journeyman.graph.records.conversations import Outgoing, Request
from journeyman.graph.records.memory import ARCHIVE, Lesson
from journeyman.graph.records.org import Place
from journeyman.graph.records.values import Value
from journeyman.graph.records.workers import Worker
from journeyman.graph.store import OneOf, Transaction
from journeyman.mailbox.approvals import approvals
from journeyman.mailbox.inbound import holds
from journeyman.mailbox.jobs import jobs
from journeyman.memory.knowledge import lessons
from journeyman.org.access.readers import as_reader
from journeyman.org.audit import audit
from journeyman.org.workers import leases, workers
from journeyman.outcomes import Refused
from journeyman.oversight import kill_switch
from journeyman.policy.authority import Caller, is_admin_or, is_in_person
from journeyman.policy.verdict import enforce


class HandedItem(Value):
    places: list[str]
    lessons: int
    goes_to: str


class HandoverPlan(Value):
    """What will go where. It holds counts, and no content."""

    worker: str
    bequests: list[HandedItem]
    unanswered: int
    open_jobs: int


def plan_handover(tx: Transaction, caller: Caller, name: str, successor: str | None) -> HandoverPlan:
    worker, heir = _parties(tx, caller, name, successor)
    groups = Counter((lesson.address.places, passes) for lesson, passes in _shares(tx, worker, heir))
    bequests = [
        HandedItem(
            places=sorted(place.name for place in tx.get_many(Place, places).values()),
            lessons=count,
            goes_to=heir.name if heir and passes else ARCHIVE,
        )
        for (places, passes), count in groups.items()
    ]
    unanswered, open_jobs = _unanswered(tx, worker), jobs.asked_for(tx, worker=worker.id)
    return HandoverPlan(worker=worker.name, bequests=bequests, unanswered=len(unanswered), open_jobs=len(open_jobs))


def retire(tx: Transaction, caller: Caller, name: str, successor: str | None = None) -> Worker:
    worker, heir = _parties(tx, caller, name, successor)
    enforce(is_in_person(caller))
    if worker.state == "retired":
        return worker
    shares = _shares(tx, worker, heir)
    tx.put_many([lesson.but(keeper=heir.id if heir and passes else ARCHIVE) for lesson, passes in shares])
    kill_switch.shut_out(tx, worker.id)
    for job in jobs.open_jobs(tx, worker=worker.id):
        jobs.give_up(tx, job, "It has been retired.")
    for request in (unanswered := _unanswered(tx, worker)):
        holds.tell_sender(tx, worker, request, holds.RETIRED)
    holds.drop(tx, unanswered, "retired")
    approvals.call_off(tx, tx.find(Approval, worker=worker.id, state=OneOf(PENDING)))
    unsent = tx.find(Outgoing, worker=worker.id, state=OneOf(["parked", "awaiting"]))
    tx.put_many([leases.released(each).but(state="queued") for each in unsent])  # so that the outbox withholds them
    audit.record(tx, caller.id, "worker.retire", worker.id, successor=heir.id if heir else "")
    return tx.put(tx.need(Worker, worker.id).but(state="retired", reason="Retired by hand.", duty_due=None))


def _parties(tx: Transaction, caller: Caller, name: str, successor: str | None) -> tuple[Worker, Worker | None]:
    worker = workers.named(tx, name)
    enforce(is_admin_or(caller, workers.deciders(tx, worker), "its master"))
    heir = workers.named(tx, successor) if successor else None
    if heir and (heir.id == worker.id or heir.state == "retired"):
        raise Refused("successor", f"{heir.name} can't be the successor.", "Name another worker that isn't retired.")
    return worker, heir


def _shares(tx: Transaction, worker: Worker, heir: Worker | None) -> list[tuple[Lesson, bool]]:
    reader = as_reader(tx, heir) if heir else None
    return [
        (
            lesson,
            reader is not None and set(lesson.address.places) <= reader.places and lessons.seen_by(tx, reader, lesson),
        )
        for lesson in tx.find(Lesson, keeper=worker.id)
    ]


def _unanswered(tx: Transaction, worker: Worker) -> list[Request]:
    return tx.find(Request, worker=worker.id, state=OneOf(["waiting", "held"]))
