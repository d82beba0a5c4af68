"""Notices, which come from the org's system address and hold no content from memory."""

from collections.abc import Iterable, Sequence
from datetime import timedelta
from typing import Any

from journeyman import clock
from journeyman.graph.records.conversations import Button, Outgoing, Request
from journeyman.graph.records.org import Person
from journeyman.graph.records.teams import Chat, TeamsBot
from journeyman.graph.records.workers import Worker
from journeyman.graph.store import Transaction
from journeyman.org.people import system_mail
from journeyman.org.people.system_mail import id_for, queue

HOUR = timedelta(hours=1)


def send_once(
    tx: Transaction,
    occasion: object,
    about: Worker,
    to: str,
    subject: str,
    text: str,
    parents: Sequence[str] = (),
    page: str = "",
    **more: Any,
) -> None:
    """Mail a notice. Each recipient hears of each occasion once, however often this is called."""
    mailbox = system_mail.mailbox(tx, about)
    queue(tx, (occasion, about.id), to, subject, text, connector=mailbox, parents=tuple(parents), page=page, **more)


def send_hourly(tx: Transaction, topic: str, about: Worker, to: str, subject: str, text: str, page: str) -> bool:
    """Mail a notice, unless one on this topic and worker went within the hour. Return whether it goes."""
    now = clock.now()
    hour = int(now.timestamp() // HOUR.seconds)
    recent = tx.get_many(Outgoing, [id_for(((topic, each), about.id), to) for each in (hour - 1, hour)])
    if any(now - each.made < HOUR for each in recent.values()):
        return False
    send_once(tx, (topic, hour), about, to, subject, text, page=page)
    return True


def answer(tx: Transaction, occasion: object, about: Worker, request: Request, subject: str, text: str) -> str | None:
    """Send a notice to a request's sender by the way that it came. Return its ID, or None if that way is gone."""
    if (venue := request.venue) is None:
        send_once(tx, occasion, about, request.sender, subject, text, [request.ref])
        return id_for((occasion, about.id), request.sender)
    if not tx.get(TeamsBot, venue.connector):
        return None
    queue(tx, (occasion, venue.aside), request.sender, subject, text, connector=venue.connector, chat=venue.aside)
    return id_for((occasion, venue.aside), request.sender)


def tell(
    tx: Transaction,
    occasion: object,
    about: Worker,
    people: Iterable[str],
    subject: str,
    text: str,
    buttons: Sequence[Button] = (),
    page: str = "",
    **more: Any,
) -> None:
    """Send people a notice by mail, and in Teams as well to those who have the worker's app."""
    for person in tx.get_many(Person, people).values():
        if person.left or tx.get(Outgoing, id_for((occasion, about.id), person.email)):
            continue
        send_once(tx, occasion, about, person.email, subject, text, page=page, **more)
        in_teams(tx, occasion, about, person, subject, text, buttons=tuple(buttons), page=page, **more)


def in_teams(
    tx: Transaction, occasion: object, about: Worker, person: Person, subject: str, text: str, **card: Any
) -> list[str]:
    """Send a notice to a person's own chat with the worker, if they have one. Return the IDs of the cards."""
    bots = [bot.id for bot in tx.find(TeamsBot, worker=about.id)]
    chats = [chat for chat in tx.find(Chat, person=person.id) if chat.bot in bots]
    for chat in chats:
        queue(tx, (occasion, chat.id), person.email, subject, text, connector=chat.bot, chat=chat.id, **card)
    return [id_for((occasion, chat.id), person.email) for chat in chats]
