"""Finds the offer that a yes or a no would answer."""

from datetime import timedelta
from itertools import islice

from journeyman import clock
from journeyman.graph.ids import name_key
from journeyman.graph.records.conversations import Conversation, Outgoing, Request
from journeyman.graph.store import Between, OneOf, Transaction
from journeyman.mailbox.conversations import conversations
from journeyman.mailbox.feedback import answer_notices
from journeyman.mailbox.jobs import jobs
from journeyman.mailbox.reading import subjects
from journeyman.org.access.readers import reader_at

OFFER_STANDS = timedelta(days=14)
RECENT_REQUESTS = 200


def open_to(tx: Transaction, request: Request) -> Outgoing | None:
    """Return the worker's last message here, if it made an offer to this very sender."""
    if not request.may_instruct or request.parent or request.overheard:
        return None
    notice = None if request.venue else answer_notices.replied_to(tx, request)
    if notice and notice.offer and request.parents[-1:] == (notice.ref,):
        return notice
    if (last := conversations.last_word(tx, request)) is None:
        return None if request.parents or request.venue or request.job else _only_one(tx, request)
    if request.parents[-1:] not in ((), (last.ref,)):  # a yes to an older message
        return None
    return last if _stands(tx, last, request) else None


def move_to(tx: Transaction, request: Request, offer: Outgoing) -> None:
    """Put a yes or a no that came outside its thread into the offer's, so that the reply there ends the offer."""
    tx.put(request.but(conversation=offer.conversation, parents=(*offer.parents, offer.ref)))


def _stands(tx: Transaction, message: Outgoing, request: Request) -> bool:
    if not (message.offer and clock.now() - OFFER_STANDS < message.made <= request.stored):
        return False
    return reader_at(tx, tx.need(Request, message.request or "").sender).id == reader_at(tx, request.sender).id


def _only_one(tx: Transaction, request: Request) -> Outgoing | None:
    """Return the one offer that a mail without References can mean. Its subject, if it has one, must be the offer's."""
    topic = subjects.topic_of(request.subject)
    topic = "" if name_key(request.text).startswith(topic) else topic  # "Yes" as the subject too
    since = Between(after=clock.now() - OFFER_STANDS)
    earlier = tx.find(Request, pace=request.pace, stored=since, order="-stored", limit=RECENT_REQUESTS)
    ids = [each.id for each in earlier if each.id != request.id and topic in ("", subjects.topic_of(each.subject))]
    standing = (
        each
        for each in (tx.find(Outgoing, request=OneOf(ids)) if ids else ())
        if not each.chat and each.reached_anyone and _stands(tx, each, request)
        if each == conversations.last_word(tx, request.but(conversation=each.conversation))
    )
    if len(offers := list(islice(standing, 2))) != 1:
        return None
    sender = reader_at(tx, request.sender).id
    if not topic and any(job.awaits == sender and job.listens_in for job in jobs.open_jobs(tx, worker=request.worker)):
        return None  # it may be the answer to what the worker asked
    here, there = (tx.need(Conversation, id or "") for id in (request.conversation, offers[0].conversation))
    same_wall = conversations.client_of(tx, here) in (None, conversations.client_of(tx, there))
    return offers[0] if same_wall and set(request.copied) <= set(there.participants) else None
