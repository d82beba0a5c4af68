"""Finds the clients that the words given to a worker name, whether or not the worker or the writer knows of them."""

from journeyman.graph.records.conversations import Conversation, Request
from journeyman.graph.records.jobs import Job
from journeyman.graph.store import Between, Transaction
from journeyman.mailbox.conversations import conversations
from journeyman.org.access import client_names
from journeyman.org.access.readers import reader_at

MOST_TURNS = 40


def in_request(tx: Transaction, request: Request, *more: str) -> set[str]:
    """Return the clients that a colleague's request or its job names, or that `more` does.

    An outsider's mention gives nothing away, and must not put their message out of everyone's reach.
    """
    if not (request.verified and reader_at(tx, request.sender).is_colleague):
        return set()
    job = tx.get(Job, request.job or "")
    matter = [str(value) for value in job.call.arguments.values()] if job else []
    return client_names.clients_in(tx, request.subject, request.text, *matter, *more)


def in_thread(tx: Transaction, request: Request, *more: str) -> set[str]:
    """Return the clients that a request may be about: its thread's, and all that it and earlier mails name."""
    conversation = tx.need(Conversation, request.conversation or "")
    before = Between(until=request.stored)
    turns = tx.find(Request, conversation=conversation.id, stored=before, order="-stored", limit=MOST_TURNS)
    # A chat moves on from one client to the next, and turns that the writer wasn't on must tell them nothing.
    earlier = [] if request.venue else [each.text for each in turns if request.sender in each.parties]
    named = client_names.clients_in(tx, request.subject, request.text, *earlier, *more)
    own = conversations.bound_to(tx, conversation) if named else conversations.client_of(tx, conversation)
    return named | set(filter(None, [own, request.carries]))


def in_enclosed(tx: Transaction, request: Request) -> set[str]:
    """Return the clients that a request's attachments and quotes name."""
    texts = (text for each in request.enclosed for text in (each.name, each.text))
    return {*request.enclosed_clients, *client_names.clients_in(tx, *texts)}
