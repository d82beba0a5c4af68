"""Who is responsible for a handed-over thread. It is worked out afresh each time, so it follows the walls."""

from collections.abc import Iterable

from journeyman.graph.ids import stable_id
from journeyman.graph.records.conversations import TAKES_PART, Conversation
from journeyman.graph.records.hand_overs import HandOver
from journeyman.graph.records.org import Person
from journeyman.graph.records.workers import Worker
from journeyman.graph.store import Link, Transaction
from journeyman.mailbox.conversations import conversations
from journeyman.org import places
from journeyman.org.access.readers import as_reader
from journeyman.org.workers import worker_state


def id_for(worker: str, conversation: str | None, colleague: str | None = None) -> str:
    """A thread has one hand-over for all its outsiders, and one for each colleague who asks for a person."""
    return stable_id("ho", worker, conversation, colleague)


def client_of(tx: Transaction, conversation: str | None) -> str | None:
    return conversations.client_of(tx, tx.need(Conversation, conversation or ""))


def overseers(tx: Transaction, conversation: Conversation) -> set[str]:
    """Return who answers for a conversation with an outsider, and who was called to it. The walls apply besides."""
    handed = tx.get_many(HandOver, [id_for(worker, conversation.id) for worker in conversation.workers])
    return _standing(tx, conversation, conversation.workers) | {id for each in handed.values() for id in each.called}


def may_own(tx: Transaction, hand_over: HandOver, person: str) -> bool:
    """Tell whether a person is still here and, for a client's thread, assigned to that client."""
    reader = as_reader(tx, tx.need(Person, person))
    client = client_of(tx, hand_over.conversation) if hand_over.outside else None
    return reader.is_colleague and client in {None, *reader.clients}


def may_tend(tx: Transaction, hand_over: HandOver, person: str) -> bool:
    """Tell whether a person may take a thread, close it or pass it on: they are responsible, or take part in it."""
    takes_part = hand_over.outside and Link(person, TAKES_PART, hand_over.conversation) in tx.neighbours(
        [hand_over.conversation], TAKES_PART, "in"
    )
    return is_responsible(tx, hand_over, person) or (takes_part and may_own(tx, hand_over, person))


def is_responsible(tx: Transaction, hand_over: HandOver, person: str) -> bool:
    """Tell whether a person owns a thread, or answers for it and may read it."""
    conversation = tx.need(Conversation, hand_over.conversation)
    standing = _standing(tx, conversation, [hand_over.worker]) if hand_over.outside else set()
    return person == hand_over.owner or (person in {*hand_over.called, *standing} and may_own(tx, hand_over, person))


def _standing(tx: Transaction, conversation: Conversation, workers: Iterable[str]) -> set[str]:
    if client := conversations.client_of(tx, conversation):
        return places.leads_for_client(tx, client)
    return {worker_state.answering_for(tx, worker).id for worker in tx.get_many(Worker, workers).values()}
