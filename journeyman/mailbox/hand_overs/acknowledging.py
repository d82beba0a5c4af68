"""Tells an outsider that a person has their message. The words are fixed here, so no worker or model chooses them."""

from journeyman.graph.ids import stable_id
from journeyman.graph.records.conversations import Conversation, Outcome, Request
from journeyman.graph.records.hand_overs import HandOver
from journeyman.graph.records.memory import Origin
from journeyman.graph.records.org import Person
from journeyman.graph.records.spaces import Space
from journeyman.graph.records.workers import Worker
from journeyman.graph.store import Transaction
from journeyman.language.messages import say, speaking
from journeyman.mailbox.conversations import conversations
from journeyman.mailbox.outbound import addressing, notices
from journeyman.org.access.readers import reader_at
from journeyman.org.budget import ledger
from journeyman.org.spaces import spaces


def acknowledge(
    tx: Transaction, hand_over: HandOver, language: str = "en", outcome: Outcome = "done", *, by_notice: bool = False
) -> None:
    """Send it once for each thread, and only to a verified sender. A worker that can't send leaves it to a notice."""
    worker, request = tx.need(Worker, hand_over.worker), tx.need(Request, hand_over.request)
    if hand_over.acknowledged or not request.verified:
        return
    tx.put(hand_over.but(acknowledged=True))
    id, owner, venue = stable_id("out", hand_over.id), tx.need(Person, hand_over.owner), request.venue
    conversation = tx.need(Conversation, hand_over.conversation)
    client = conversations.client_of(tx, conversation)
    # The name of a client's lead would tell a stranger whose thread this is.
    key = "acknowledgement" if reader_at(tx, request.sender).kind == "contact" else "acknowledgement_nameless"
    with speaking(language):
        subject = say("acknowledgement_subject")
        text = f"{say('greeting_nameless')}\n\n{say(key, name=owner.name, email=owner.email)}"
    if by_notice or ledger.reserve(tx, worker.id, id, client, 1):
        notices.answer(tx, id, worker, request, subject, text)
        return
    ledger.settle(tx, id, 1)
    origin = Origin(app=request.app, run=request.id)
    message = addressing.reply_to(request, worker, id, text, request.copied if venue else ()).but(
        conversation=conversation.id,
        client=client,
        address=spaces.address_in(tx.need(Space, conversation.space), worker.id, request.sender, origin),
        outcome=outcome,
        found_nothing=outcome == "empty",
        language=language,
        hand_over=hand_over.id,
    )
    conversations.remember_refs(tx, conversation, [tx.put(message).ref])
