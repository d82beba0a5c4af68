"""What a bot's connector has to do. Each task starts by fetching one chat's roster."""

import random
from collections.abc import Collection, Sequence
from datetime import timedelta
from typing import NamedTuple

from journeyman import clock
from journeyman.graph.records.conversations import Conversation, Delivery, Outgoing, Request
from journeyman.graph.records.teams import UNLISTED, Chat, Heard, TeamsBot
from journeyman.graph.records.workers import Worker
from journeyman.graph.store import Between, Transaction
from journeyman.mailbox.conversations import conversations
from journeyman.mailbox.outbound import outbox
from journeyman.mailbox.outbound.permits import Permit
from journeyman.mailbox.teams import bots, members
from journeyman.mailbox.teams.chat_messages import ChatMember
from journeyman.mailbox.teams.failures import ChatFailure
from journeyman.org.budget import ledger
from journeyman.outcomes import Refused
from journeyman.policy.authority import Caller

MOST_PLACED_AT_ONCE = 50
LONGEST_BACKOFF = 300


class ChatTask(NamedTuple):
    """The work for one chat. It is named beforehand, so that no roster is older than what it is used for."""

    chat: Chat
    heard: Sequence[str] = ()
    message: str | None = None


def due(tx: Transaction, caller: Caller, busy: Collection[str]) -> list[ChatTask]:
    """List a task for each chat that is ready. What was heard comes first, since it may take back a question."""
    bot, now = bots.own(tx, caller), clock.real_now()
    heard: dict[str, list[str]] = {chat.id: [] for chat in tx.find(Chat, bot=bot.id, introduced=False)}
    for each in sorted(tx.find(Heard, bot=bot.id, state="waiting"), key=lambda each: each.received):
        heard.setdefault(each.chat, []).append(each.id)
    unsent = [
        *tx.find(Outgoing, holder=caller.credential),
        *tx.find(Outgoing, connector=bot.id, due=Between(until=now)),
    ]
    unsent = [] if unsent and ledger.refusal_for(tx, bot.id) else unsent
    oldest = {each.chat or "": each.id for each in sorted(unsent, key=lambda each: each.made, reverse=True)}
    return [
        ChatTask(chat, heard[id][:MOST_PLACED_AT_ONCE]) if id in heard else ChatTask(chat, message=oldest[id])
        for id, chat in tx.get_many(Chat, {*heard, *oldest} - set(busy)).items()
        if not chat.resume_at or chat.resume_at <= now
    ]


def own_chat(tx: Transaction, caller: Caller, id: str) -> tuple[TeamsBot, Chat]:
    bot, chat = bots.own(tx, caller), tx.get(Chat, id)
    if chat is None or chat.bot != bot.id:
        raise Refused("not-yours", "That chat is not this bot's.", "Ask for its next task.")
    return bot, chat


def is_answering(tx: Transaction, caller: Caller, id: str) -> bool:
    """Tell whether the bot's worker has one of a chat's requests in hand."""
    bot, chat = own_chat(tx, caller, id)
    in_hand = tx.find(Request, worker=bot.worker, state="waiting", holder=Between())
    return any(each.venue and each.venue.chat == chat.id for each in in_hand)


def reached(tx: Transaction, chat: Chat, **changes: object) -> Chat:
    """Clear the failures of a chat whose roster has just been fetched."""
    mended = chat.but(resume_at=None, setbacks=0, fault=None, **changes)
    return chat if mended == chat else tx.put(mended)


def note_chat_failure(tx: Transaction, caller: Caller, id: str, failure: ChatFailure) -> None:
    """Record a chat's failure, and make that chat wait. Where the bot is shut out, its work there fails visibly."""
    bot, chat = own_chat(tx, caller, id)
    if failure.kind == "shut-out" or (failure.kind == "rejected" and chat.ref is None):
        for message in tx.find(Outgoing, connector=bot.id, due=Between()):
            if message.chat == chat.id:
                outbox.fail(tx, message, failure.detail)
        for heard in tx.find(Heard, chat=chat.id, state="waiting"):
            tx.put(heard.but(state="deleted", text="", sender_name=""))
            tx.put(_unanswerable(bot, heard))
        reached(tx, chat, introduced=True, person=None)
    else:
        backoff = min(2 ** min(chat.setbacks, 10), LONGEST_BACKOFF) * random.uniform(0.5, 1)
        resume_at = clock.real_now() + timedelta(seconds=max(failure.wait, backoff))
        tx.put(chat.but(resume_at=resume_at, setbacks=chat.setbacks + 1, fault=failure.detail))


def permit(
    tx: Transaction, caller: Caller, chat_task: ChatTask, roster: Sequence[ChatMember], public_url: str
) -> Permit | None:
    """Decide the permit for the next part of a task's message, by who is in the chat now."""
    bot, chat = own_chat(tx, caller, chat_task.chat.id)
    chat = reached(tx, chat, ref=chat.ref or chat_task.chat.ref)
    message = tx.get(Outgoing, chat_task.message or "")
    if not (message and message.chat == chat.id and message.due) or ledger.refusal_for(tx, bot.id):
        return None
    if message.holder != caller.credential and message.due > clock.real_now():
        return None
    readers = sorted(set(members.addresses(tx, bot, chat, roster).values()))
    if message.kind == "notice" and readers != message.recipients:
        outbox.fail(tx, message, "The chat is no longer its recipient's alone.")
        return None
    if message.request and readers != sorted(message.recipients):
        message = _readdressed(tx, bot, chat, message, readers)
    return outbox.decide(tx, caller, message, public_url)


def _readdressed(tx: Transaction, bot: TeamsBot, chat: Chat, message: Outgoing, readers: list[str]) -> Outgoing:
    """Readdress a message to the chat's members now, and its request too, so that a second draft fits them."""
    request, worker = tx.need(Request, message.request or ""), tx.need(Worker, bot.worker)
    for id in {message.conversation or "", conversations.in_chat(tx, chat.id).id}:
        conversations.enter(tx, tx.need(Conversation, id), worker, readers)
    if message.room == "everyone":
        tx.put(request.but(copied=[each for each in readers if each != request.sender]))
    so_far = message.deliveries[0].model_dump(exclude={"recipient"})
    return message.but(deliveries=[Delivery(recipient=each, **so_far) for each in readers])


def _unanswerable(bot: TeamsBot, heard: Heard) -> Request:
    return Request(
        id=f"rq_{heard.id}",
        worker=bot.worker,
        state="ignored",
        reason="shut-out",
        due=None,
        ref=heard.ref,
        sender=UNLISTED,
        verified=False,
        received=heard.received,
        stored=clock.now(),
    )
