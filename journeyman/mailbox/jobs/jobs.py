"""A job's life. Each of its runs is a request in the worker's inbox, so pauses, limits and walls hold for it too."""

from datetime import datetime

from journeyman import clock
from journeyman.graph.ids import stable_id
from journeyman.graph.records.conversations import Conversation, Outgoing, Request, Venue
from journeyman.graph.records.jobs import OPEN, Job, JobState
from journeyman.graph.records.org import Person
from journeyman.graph.records.workers import Worker
from journeyman.graph.store import Between, OneOf, Transaction
from journeyman.mailbox.conversations import conversations
from journeyman.mailbox.inbound import holds
from journeyman.mailbox.jobs import job_reports
from journeyman.mailbox.outbound import outbox
from journeyman.org.access.readers import reader_at
from journeyman.org.audit import audit
from journeyman.org.people import directory
from journeyman.outcomes import Refused

AT_ONCE = 50
CALLED_OFF = Refused("job-ended", "Its job ended before it was sent.", "")


def open_jobs(tx: Transaction, **where: str) -> list[Job]:
    """List the open jobs, oldest first."""
    return sorted(
        tx.find(Job, order="id", limit=None, state=OneOf(OPEN), **where), key=lambda job: job.editions[0].time
    )


def asked_for(tx: Transaction, **where: str) -> list[Job]:
    """List the open jobs that people know of. An errand is only a step on the way."""
    return [job for job in open_jobs(tx, **where) if not job.is_errand]


def any_due(tx: Transaction) -> bool:
    return bool(_due(tx, 1))


def run_due(tx: Transaction) -> None:
    """Run the jobs that are due. None is due again until its run is made, so after an outage each runs once."""
    for job in _due(tx, AT_ONCE):
        if tx.need(Person, job.asker).left:
            end(tx, job, "cancelled", audit.SYSTEM, job.request)
        else:
            run(tx, job, audit.SYSTEM)


def run(tx: Transaction, job: Job, by: str) -> None:
    origin = tx.need(Request, job.request)
    request = _request_for(job, origin, job.due or clock.now())
    if not job.in_thread and origin.copied:
        venue = origin.venue and origin.venue.model_copy(update={"chat": origin.venue.aside})
        apart = conversations.apart(tx, tx.need(Worker, job.worker), origin)
        request = request.but(copied=(), parties=[origin.sender], venue=venue, conversation=apart.id)
    tx.put(request)
    job_reports.change(tx, job, by, request.id, state="running", due=None)


def write_to(
    tx: Transaction, job: Job, email: str, subject: str, conversation: Conversation, venue: Venue | None = None
) -> None:
    """Start a run that writes to someone first: in a new mail thread, or in their own chat with the worker."""
    to = {"sender": email, "parties": [email], "copied": (), "conversation": conversation.id, "venue": venue}
    request = _request_for(job, tx.need(Request, job.request), clock.now())
    request = request.but(for_colleagues=directory.holder_of(tx, email) is not None)
    tx.put(request.but(**to, id=stable_id("rq", job.id, email), ref="", parents=(), subject=subject))


def parts_of(tx: Transaction, job: Job) -> list[Job]:
    return [each for each in tx.find(Job, request=job.request) if each.part_of == job.id]


def end(tx: Transaction, job: Job, state: JobState, by: str, run: str) -> None:
    """End a job, and withhold what it has drafted and not yet sent."""
    job_reports.change(tx, job, by, run, state=state, due=None, listens_in=None)
    for part in parts_of(tx, job):
        if part.state in OPEN:
            end(tx, part, state, by, run)
    runs = tx.find(Request, job=job.id)
    unsent = tx.find(Outgoing, request=OneOf([each.id for each in runs]), state=OneOf(outbox.UNSENT))
    called_off = {message.request for message in unsent}
    holds.drop(tx, [each for each in runs if each.state == "waiting" or each.id in called_off], CALLED_OFF.rule)
    for message in unsent:
        outbox.withhold(tx, message.but(request=None), CALLED_OFF)


def give_up(tx: Transaction, job: Job, why: str) -> None:
    """End a job, and tell its asker. For a part of another job, that one speaks."""
    if job.part_of is None:
        job_reports.fail(tx, job, why)
    end(tx, tx.need(Job, job.id), "failed", audit.SYSTEM, job.request)


def hear(tx: Transaction, request: Request) -> None:
    """End the jobs that wait in the conversation of this verified message, once all whom they wait for have written."""
    listening = tx.find(Job, listens_in=request.conversation) if request.verified and request.conversation else []
    for job in listening:
        if job.awaits is None and reader_at(tx, request.sender).id != job.asker:
            if left := [group for group in job.ended_by if directory.digest_of(tx, request.sender) not in group]:
                tx.put(job.but(ended_by=left))
            else:
                end(tx, job, "done", audit.SYSTEM, request.id)


def erase_for(tx: Transaction, request: Request) -> None:
    for job in tx.find(Job, request=request.id):
        erase(tx, job, "The message that asked for it was erased.")


def erase(tx: Transaction, job: Job, why: str) -> None:
    if job.state in OPEN:
        give_up(tx, job, why)
    job_reports.unname(tx, job)
    tx.put(tx.need(Job, job.id).but(title="", call=job.call.model_copy(update={"arguments": {}})))


def _due(tx: Transaction, limit: int) -> list[Job]:
    return tx.find(Job, due=Between(until=clock.now()), order="due", limit=limit)


def _request_for(job: Job, origin: Request, meant_for: datetime) -> Request:
    kept = {"worker", "ref", "sender", "venue", "conversation", "copied", "parties", "parents", "subject", "offset"}
    return Request(
        **origin.model_dump(include=kept),
        id=stable_id("rq", job.id, len(job.editions)),
        state="waiting",
        due=clock.real_now(),
        verified=True,
        received=clock.real_now(),
        stored=clock.now(),
        job=job.id,
        meant_for=meant_for,
    )
