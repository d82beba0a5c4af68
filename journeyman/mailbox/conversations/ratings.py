"""Askers' ratings. Rating an answer shares it, with its question, for the worker's review."""

from journeyman import clock
from journeyman.graph.records.conversations import Outgoing, Rating, Request
from journeyman.graph.store import Transaction
from journeyman.mailbox.conversations import named_clients
from journeyman.mailbox.conversations.transcripts import was_asked_by
from journeyman.mailbox.feedback import complaints
from journeyman.org.access.readers import reader_for
from journeyman.org.audit import audit
from journeyman.outcomes import Refused
from journeyman.policy.authority import Caller, is_a
from journeyman.policy.seeing import Reader
from journeyman.policy.verdict import enforce
from journeyman.redacting import without_secrets


def rate(tx: Transaction, caller: Caller, reply: str, good: bool, comment: str) -> None:
    """Rate a reply, given by its ID or its Message-ID."""
    enforce(is_a(caller, "person"))
    message = tx.get(Outgoing, reply.strip("<>").partition("@")[0])
    if not (message and message.state == "sent" and was_asked_by(tx, reader_for(tx, caller), message)):
        raise Refused("unknown-reply", f"{reply} is no reply to a question of yours.", "Give its Message-ID.")
    tx.put(message.but(rating=Rating(good=good, comment=without_secrets(comment), time=clock.now())))
    audit.record(tx, caller.id, "reply.rate", message.id)
    if not good:
        complaints.tell_master(tx, message)


def opens_to(tx: Transaction, reader: Reader, reply: Outgoing) -> bool:
    """Tell whether a rating shows a reviewer the question and the comment. Either may name a client."""
    if reply.rating is None:
        return False
    return named_clients.in_request(tx, tx.need(Request, reply.request or ""), reply.rating.comment) <= reader.clients
