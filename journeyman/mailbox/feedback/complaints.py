"""Telling a master of a complaint, and finding the ratings of a period."""

from datetime import datetime

from journeyman.graph.records.audit import AuditEntry
from journeyman.graph.records.conversations import Outgoing
from journeyman.graph.records.workers import Worker
from journeyman.graph.store import Between, Transaction
from journeyman.mailbox.outbound import notices
from journeyman.org.workers import worker_state, workers


def tell_master(tx: Transaction, reply: Outgoing) -> None:
    """Send the notice of a complaint. What its reader may see of the exchange is added as it leaves."""
    worker = tx.need(Worker, reply.worker or "")
    name, master = workers.display_name(worker), worker_state.answering_for(tx, worker)
    subject, page = f"An answer of {name}'s was called wrong", f"/workers/{worker.id}/review"
    text = f"One of {name}'s answers was called wrong. It comes first in {name}'s review."
    notices.tell(tx, ("wrong", reply.id), worker, [master.id], subject, text, page=page, shows=reply.id)


def rated_since(tx: Transaction, worker: Worker, since: datetime) -> list[Outgoing]:
    """List the replies that were rated after this time, however long before it they were written."""
    ids = {each.target for each in tx.find(AuditEntry, act="reply.rate", time=Between(after=since))}
    rated = [each for each in tx.get_many(Outgoing, ids).values() if each.worker == worker.id and each.rating]
    return sorted(rated, key=lambda each: each.rating.time if each.rating else since, reverse=True)
