"""The thread so far, as far as everyone who will read the reply was there for it."""

from datetime import datetime
from typing import NamedTuple

from journeyman.graph.records.conversations import Conversation, Outgoing, Request
from journeyman.graph.records.memory import Source
from journeyman.graph.store import Between, Transaction
from journeyman.language.messages import say
from journeyman.mailbox.conversations import conversations
from journeyman.memory.knowledge.knowledge import Knowledge
from journeyman.memory.pipeline import teaching
from journeyman.org.people import directory

MOST_TURNS = 40


class EarlierMessage(NamedTuple):
    time: datetime
    author: str
    text: str
    sources: tuple[str, ...] = ()
    by_worker: bool = False


def turns(tx: Transaction, request: Request, known: Knowledge, *, in_full: bool) -> list[EarlierMessage]:
    """List the thread's earlier turns, oldest first. The worker's own are `in_full`, or else only what they quoted."""
    readers, space = _readers(tx, request), tx.need(Conversation, request.conversation or "").space
    found = [EarlierMessage(each.stored, each.sender_name or each.sender, each.text) for each in asked(tx, request)]
    copied = tx.find(Source, space=space, order="-time", limit=MOST_TURNS)
    found += [
        EarlierMessage(source.came_in, source.author_name, source.text or source.body, (id,))
        for id, (source, _) in known.sources(each.id for each in copied).items()
        if source.address.origin.app != teaching.APP
    ]
    client = conversations.client_of(tx, tx.need(Conversation, request.conversation or ""))
    for reply in tx.find(Outgoing, conversation=request.conversation, state="sent", order="-made", limit=MOST_TURNS):
        was_heard = request.verified and readers <= set(directory.expand(tx, reply.recipients))
        is_plain = reply.kind == "reply" and reply.client in (None, client)
        is_plain = is_plain and not (reply.names_clients or reply.tool_places)
        text = reply.text if in_full and is_plain else "\n\n".join(each.quote for each in reply.citations)
        if reply.worker == request.worker and text and was_heard and (not reply.sources or known.sees(reply.sources)):
            found.append(EarlierMessage(reply.made, say("my_answer"), text, tuple(reply.sources), True))
    return sorted(found)[-MOST_TURNS:]


def asked(tx: Transaction, request: Request) -> list[Request]:
    """List the earlier messages to this worker, newest first."""
    before, readers = Between(until=request.stored), _readers(tx, request)
    found = tx.find(Request, conversation=request.conversation, stored=before, order="-stored", limit=MOST_TURNS)
    own = (each for each in found if each.worker == request.worker and each.id not in (request.id, request.root))
    return [
        each for each in own if each.text and not each.clients and request.verified and readers <= set(each.parties)
    ]


def _readers(tx: Transaction, request: Request) -> set[str]:
    return set(directory.expand(tx, [request.sender, *request.copied]))
