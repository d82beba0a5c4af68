"""Queueing a message from the org's system address. It holds no content from memory."""

from typing import Any

from journeyman import clock
from journeyman.graph.ids import stable_id
from journeyman.graph.records.conversations import Delivery, Outgoing
from journeyman.graph.records.org import ORG, Org, Person
from journeyman.graph.records.workers import Worker
from journeyman.graph.store import Between, Transaction


def send(tx: Transaction, occasion: object, person: Person, subject: str, text: str, **more: Any) -> None:
    """Mail a person, once for each occasion. While the org has no mailbox, the mail waits for the first."""
    queue(tx, (occasion, person.id), person.email, subject, text, connector=mailbox(tx), **more)


def mailbox(tx: Transaction, about: Worker | None = None) -> str:
    """Return the mailbox that system mail goes through, or an empty string while the org has none."""
    if chosen := tx.need(Org, ORG).system_mailbox or (about and about.mailbox):
        return chosen
    return next((each.mailbox for each in tx.find(Worker, mailbox=Between(), limit=1) if each.mailbox), "")


def queue(tx: Transaction, occasion: tuple[object, str], to: str, subject: str, text: str, **where: Any) -> None:
    id = id_for(occasion, to)
    if tx.get(Outgoing, id):
        return
    notice = Outgoing(
        id=id,
        kind="notice",
        worker=None,
        ref=f"{id}@{tx.need(Org, ORG).domain}",
        made=clock.now(),
        due=clock.real_now(),
        deliveries=(Delivery(recipient=to),),
        subject=subject,
        text=text,
        **where,
    )
    tx.put(notice)


def id_for(occasion: tuple[object, str], to: str) -> str:
    return stable_id("out", "notice", *occasion, to)
