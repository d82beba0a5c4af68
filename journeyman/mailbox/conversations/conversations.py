"""Conversations with workers. Each is a space, bound for good to the first client that enters it.

A chat among colleagues changes client by carrying on in a new conversation, so its earlier turns stay behind.
"""

from collections.abc import Collection, Sequence
from datetime import timedelta

from journeyman import clock
from journeyman.graph.ids import new_id, stable_id
from journeyman.graph.records.conversations import TAKES_PART, Conversation, Outgoing, Request
from journeyman.graph.records.org import ORG, Org
from journeyman.graph.records.spaces import Space, ThreadKey
from journeyman.graph.records.teams import Chat
from journeyman.graph.records.workers import Worker
from journeyman.graph.store import Between, Link, Transaction
from journeyman.mailbox.reading import subjects
from journeyman.org.access.readers import readers_at
from journeyman.org.people import directory
from journeyman.policy.seeing import Reader

ANSWERED_WITHIN = timedelta(days=30)


def joined_by(tx: Transaction, sender: Reader, email: str, refs: Sequence[str]) -> Conversation | None:
    """Find the conversation that a verified message belongs to. Knowing a thread's IDs lets no outsider in."""
    keys = tx.get_many(ThreadKey, map(_key, refs))
    for ref in reversed(refs):
        if key := keys.get(_key(ref)):
            conversation = tx.need(Conversation, key.thread)
            client = client_of(tx, conversation)
            if {email, *sender.addresses} & set(conversation.participants):
                return conversation
            if sender.is_colleague and (client is None or client in sender.clients):
                return conversation
    return None


def guessed(tx: Transaction, subject: str, parties: Collection[str]) -> Conversation | None:
    """Find the one recent conversation with a reply's subject and the very same people, where it has no References."""
    topic = _topic(tx, subject, parties)
    found = (
        tx.find(Conversation, topic=topic, last=Between(after=clock.now() - ANSWERED_WITHIN), limit=2) if topic else []
    )
    return found[0] if len(found) == 1 else None


def start(tx: Transaction, subject: str, owner: str | None = None, chat_key: str | None = None) -> Conversation:
    id = new_id("cv")
    space = Space(
        id=f"sp_{id}",
        kind="thread",
        address=f"space:thread:{tx.need(Org, ORG).domain}/{id}",
        name="a Teams conversation" if chat_key else "a mail thread",
        key=id,
        side="client" if owner else "company",
        client=owner,
    )
    tx.put(space)
    blank = Conversation(
        id=id, space=space.id, subject=subject, participants=(), workers=(), outside=False, last=clock.now()
    )
    if chat_key:
        tx.put((tx.get(ThreadKey, chat_key) or ThreadKey(id=chat_key, thread=id)).but(thread=id))
    return tx.put(blank.but(chat_key=chat_key))


def in_chat(tx: Transaction, chat: str, owner: str | None = None) -> Conversation:
    key = tx.need(Chat, chat).key
    return _latest(tx, key) or start(tx, "", owner, key)


def apart(tx: Transaction, worker: Worker, request: Request, owner: str | None = None) -> Conversation:
    """Return a conversation with a request's sender alone, so that the others learn nothing from its binding."""
    conversation = in_chat(tx, request.venue.aside, owner) if request.venue else start(tx, request.subject, owner)
    return enter(tx, conversation, worker, [request.sender])


def enter(tx: Transaction, conversation: Conversation, worker: Worker, parties: Collection[str]) -> Conversation:
    readers = readers_at(tx, parties) if parties else ()
    colleagues = {worker.id, *(reader.id for reader in readers if reader.is_colleague)}
    tx.link(Link(id, TAKES_PART, conversation.id) for id in colleagues)
    participants = sorted({*conversation.participants, *parties})
    return tx.put(
        conversation.but(
            participants=participants,
            topic=None if conversation.chat_key else _topic(tx, conversation.subject, participants),
            workers=sorted({*conversation.workers, worker.id}),
            outside=conversation.outside or not parties or not all(reader.is_colleague for reader in readers),
            last=clock.now(),
        )
    )


def remember_refs(tx: Transaction, conversation: Conversation, refs: Sequence[str]) -> None:
    """Tie message IDs to a conversation. An ID stays with the conversation that had it first."""
    keys = set(map(_key, refs))
    tx.put_many([ThreadKey(id=key, thread=conversation.id) for key in keys - set(tx.get_many(ThreadKey, keys))])


def last_word(tx: Transaction, request: Request) -> Outgoing | None:
    """Return the worker's latest message in a request's conversation, other than its replies to that request."""
    said = tx.find(Outgoing, conversation=request.conversation, worker=request.worker, order="-made", limit=10)
    unsaid = ("withheld", "awaiting")
    return next((each for each in said if each.request != request.id and each.state not in unsaid), None)


def client_of(tx: Transaction, conversation: Conversation) -> str | None:
    return tx.need(Space, conversation.space).client


def bound_to(tx: Transaction, conversation: Conversation) -> str | None:
    """Return the client that all further replies in a conversation must keep to."""
    latest = _latest(tx, conversation.chat_key) or conversation
    return client_of(tx, latest) if latest.outside or not latest.chat_key else None


def carry_on(tx: Transaction, conversation: Conversation, client: str | None) -> Conversation:
    """Return the conversation for an allowed reply with this client's material, and bind it to that client."""
    latest = _latest(tx, conversation.chat_key) or conversation
    if client and client_of(tx, latest) not in (None, client) and not bound_to(tx, latest):
        latest = start(tx, latest.subject, None, latest.chat_key)
    bind(tx, latest, client)
    return latest


def bind(tx: Transaction, conversation: Conversation, client: str | None) -> None:
    space = tx.need(Space, conversation.space)
    if client and space.client is None:
        tx.put(space.but(client=client))


def _latest(tx: Transaction, chat_key: str | None) -> Conversation | None:
    key = tx.get(ThreadKey, chat_key) if chat_key else None
    return tx.need(Conversation, key.thread) if key else None


def _topic(tx: Transaction, subject: str, parties: Collection[str]) -> str | None:
    holders = {email: directory.holder_of(tx, email) for email in parties}
    people = sorted(
        {holder.id if holder else email for email, holder in holders.items() if not isinstance(holder, Worker)}
    )
    topic = subjects.topic_of(subject)
    return stable_id("tc", topic, people) if topic and people else None


def _key(ref: str) -> str:
    return stable_id("tk", "mail", ref)
