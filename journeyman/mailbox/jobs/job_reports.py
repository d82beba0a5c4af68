"""A job's versions, and telling its asker when it fails."""

from typing import Any

from journeyman import clock
from journeyman.graph.records.conversations import Outgoing, Request
from journeyman.graph.records.jobs import Edition, Job
from journeyman.graph.records.memory import DERIVED_FROM
from journeyman.graph.records.org import Person
from journeyman.graph.records.workers import Worker
from journeyman.graph.store import Link, Transaction
from journeyman.mailbox.outbound import notices
from journeyman.org.access.readers import as_reader
from journeyman.org.audit import audit
from journeyman.org.workers import worker_state
from journeyman.org.workers.workers import display_name


def change(tx: Transaction, job: Job, by: str, run: str, **changes: Any) -> Job:
    after = job.but(**changes)
    if after == job and job.editions:
        return job
    edition = Edition(time=clock.now(), by=by, run=run, state=after.state, due=after.due)
    audit.record(tx, by, f"job.{after.state}", job.id, run=run)
    return tx.put(after.but(editions=(*job.editions, edition)))


def fail(tx: Transaction, job: Job, why: str) -> None:
    """Fail a job, and tell its asker. `why` holds no content, since the asker may have lost the right to it."""
    change(tx, job, audit.SYSTEM, job.request, state="failed", due=None, listens_in=None)
    worker, request = tx.need(Worker, job.worker), tx.need(Request, job.request)
    if not (asker := tx.need(Person, job.asker)).left:
        name, person = display_name(worker), worker_state.answering_for(tx, worker)
        # Nothing judges a notice as it leaves, so it repeats only words that are the asker's own.
        named = _naming(job) if in_own_words(job) and job.client in {None, *as_reader(tx, asker).clients} else ""
        text = (
            f"{name} has given up the job that you set on {clock.day(request.stored)} ({code_of(job)}){named}. "
            f"{why}\n\n"
            f"Ask again, or turn to {person.name} ({person.email})."
        )
        notice = notices.answer(tx, ("job-failed", job.id), worker, request, f"{name} could not finish a job", text)
        if notice and named:
            tx.link([Link(notice, DERIVED_FROM, job.id)])


def unname(tx: Transaction, job: Job) -> None:
    """Take a job's words out of its notice."""
    named = tx.get_many(Outgoing, tx.reach([job.id], [DERIVED_FROM], "in")).values()
    tx.put_many([notice.but(text=notice.text.replace(_naming(job), "")) for notice in named])


def code_of(job: Job) -> str:
    return job.id[-4:]


def in_own_words(job: Job) -> bool:
    """Tell whether a job's title is the asker's own, with nothing from a source or a tool."""
    return not (job.basis or job.tool_places)


def undelivered(tx: Transaction, message: Outgoing, why: str) -> None:
    """Fail the job, if any, whose message will never go out."""
    request = tx.get(Request, message.request or "")
    if (job := tx.get(Job, request.job or "") if request else None) and job.state not in ("cancelled", "failed"):
        fail(tx, job, why)


def _naming(job: Job) -> str:
    return f": {job.title}" if job.title else ""
