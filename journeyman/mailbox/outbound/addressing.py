"""Addresses a worker's reply: by which connector, in which thread and to whom it goes."""

from collections.abc import Iterable

from journeyman import clock
from journeyman.graph.records.conversations import Delivery, Outgoing, Request
from journeyman.graph.records.values import domain_of
from journeyman.graph.records.workers import Worker
from journeyman.mailbox.reading.subjects import reply_subject


def reply_to(request: Request, worker: Worker, id: str, text: str, copied: Iterable[str]) -> Outgoing:
    venue = request.venue
    return Outgoing(
        id=id,
        kind="reply",
        connector=venue.connector if venue else worker.mailbox or "",
        chat=venue and venue.chat,
        worker=worker.id,
        ref=f"{id}@{domain_of(worker.email)}",
        made=clock.now(),
        due=clock.real_now(),
        deliveries=tuple(Delivery(recipient=each) for each in (request.sender, *copied)),
        subject="" if venue else reply_subject(request.subject) if request.ref else request.subject,
        text=text,
        parents=tuple(filter(None, [*request.parents, request.ref])),
        request=request.id,
        conversation=request.conversation,
    )
