"""The Teams connector: it verifies what is posted to one worker's bot, and sends what has a permit."""

import asyncio
import logging
from collections.abc import Collection, Mapping, Sequence
from typing import TYPE_CHECKING, Protocol

from anyio import to_thread

from journeyman.connectors.sends import CUT, VOIDED, Sends
from journeyman.graph.records.leases import Lease
from journeyman.graph.records.teams import Chat, TeamsBot
from journeyman.mailbox.outbound.outbox import Attempt
from journeyman.mailbox.outbound.permits import Permit
from journeyman.mailbox.teams import chats
from journeyman.mailbox.teams.activities import Activity
from journeyman.mailbox.teams.chat_messages import ChatMember, Press
from journeyman.mailbox.teams.chat_tasks import ChatTask
from journeyman.mailbox.teams.composing import compose
from journeyman.mailbox.teams.failures import ChatFailure
from journeyman.org.auth.actor_credential import ActorCredential
from journeyman.org.auth.credentials import Bearer
from journeyman.outcomes import Refused, Unavailable
from journeyman.redacting import without_secrets
from journeyman.retry import retry_until_available
from journeyman.tasks import first_to_end

if TYPE_CHECKING:  # only this connector's own process loads the SDK
    from journeyman.mailbox.teams.adapter import Adapter

MOST_CHATS_AT_ONCE = 32
LOOK_FOR = 2.0
TYPING_LASTS = 3.0
"""Seconds for which Teams shows that someone is typing."""

log = logging.getLogger(__name__)


class TeamsGate(Protocol):
    async def hear(self, bearer: Bearer, activity: Activity, words: str) -> None: ...
    async def chat_tasks_due(self, bearer: Bearer, busy: Collection[str], wait: float) -> list[ChatTask]: ...
    async def is_answering(self, bearer: Bearer, chat: str) -> bool: ...

    async def place(self, bearer: Bearer, task: ChatTask, roster: Sequence[ChatMember]) -> bool: ...
    async def permit_in_chat(self, bearer: Bearer, task: ChatTask, roster: Sequence[ChatMember]) -> Permit | None: ...
    async def note_chat_failure(self, bearer: Bearer, chat: str, failure: ChatFailure) -> None: ...
    async def report(self, bearer: Bearer, lease: Lease, attempts: Mapping[str, Attempt]) -> None: ...


class TeamsConnector:
    def __init__(self, credential: ActorCredential, gate: TeamsGate, bot: TeamsBot, adapter: "Adapter") -> None:
        self._credential = credential
        self._gate = gate
        self._bot = bot
        self._adapter = adapter
        self._sends = Sends()
        self._typing: dict[str, asyncio.Task[None]] = {}

    async def receive(self, authorization: str, body: bytes) -> Press | None:
        """Verify and store an activity. A button press is returned, for the server to act on."""
        activity = await self._adapter.verify(authorization, body)
        if activity.meaning == "pressed":
            roster = await self._adapter.roster(chats.of_activity(self._bot, activity))
            member = next((each for each in roster if each.id == activity.sender), ChatMember(activity.sender))
            return Press(
                activity.notice or "", activity.verb or "", member, activity.digest or "", activity.typed or ""
            )
        if activity.meaning:
            try:
                words = await to_thread.run_sync(lambda: without_secrets(activity.own_words()))
            except Refused as refusal:  # past a limit. Teams would only send the same again
                log.warning("Message %s can't be read: %s", activity.id, refusal.message)
            else:
                await self._gate.hear(self._credential.bearer, activity, words)
        return None

    async def check(self) -> None:
        await self._adapter.check()

    async def cut(self, permits: Collection[Lease]) -> None:
        await self._sends.cut(permits)

    async def run(self) -> None:
        """Attend to the chats side by side, so that a slow one holds up no other."""
        busy: dict[str, asyncio.Task[None]] = {}

        async def take_on_more() -> None:
            due = await retry_until_available(
                lambda: self._gate.chat_tasks_due(self._credential.bearer, set(busy), LOOK_FOR)
            )
            for chat_task in due[: MOST_CHATS_AT_ONCE - len(busy)]:
                busy[chat_task.chat.id] = asyncio.create_task(self.attend(chat_task))

        async with self._adapter:
            try:
                while True:
                    steps = [take_on_more()] if len(busy) < MOST_CHATS_AT_ONCE else []
                    one_ends = [asyncio.wait(list(busy.values()), return_when=asyncio.FIRST_COMPLETED)] if busy else []
                    await first_to_end(*steps, *one_ends)
                    for chat in [chat for chat, task in busy.items() if task.done()]:
                        busy.pop(chat).result()
            finally:
                for task in (tasks := [*busy.values(), *self._typing.values()]):
                    task.cancel()
                await asyncio.gather(*tasks, return_exceptions=True)

    async def attend(self, chat_task: ChatTask) -> None:
        """Do one chat's task. The gate gets one try with each roster, so after an outage the task starts over."""
        chat = chat_task.chat
        try:
            chat = chat if chat.ref else chat.but(ref=await self._adapter.open(chat))
            chat_task, roster = chat_task._replace(chat=chat), await self._adapter.roster(chat)
            if chat_task.message is None:
                is_answering = await self._gate.place(self._credential.bearer, chat_task, roster)
                if is_answering and await self._show_typing(chat) and chat.id not in self._typing:
                    self._typing[chat.id] = asyncio.create_task(self._keep_typing(chat))
            elif permit := await self._gate.permit_in_chat(self._credential.bearer, chat_task, roster):
                await self._deliver(chat, permit)
        except ChatFailure as failure:
            await self._note(chat, failure)
        except Unavailable as outage:
            await self._note(chat, ChatFailure("later", str(outage)))
        except Exception as error:  # one chat must hold up no other
            if isinstance(error, Refused) and error.rule == "credential":
                raise
            log.exception("Could not attend to chat %s", chat.id)
            await self._note(chat, ChatFailure("later", f"Attending to it failed ({type(error).__name__})."))

    async def _keep_typing(self, chat: Chat) -> None:
        """Show typing again for as long as the worker has a request of this chat in hand."""
        try:
            goes_on = True
            while goes_on:
                await asyncio.sleep(TYPING_LASTS)
                goes_on = await self._gate.is_answering(self._credential.bearer, chat.id) and await self._show_typing(
                    chat
                )
        except (Refused, Unavailable) as error:
            log.warning("Stopped showing typing: %s", error)
        finally:
            del self._typing[chat.id]

    async def _show_typing(self, chat: Chat) -> bool:
        try:
            await self._adapter.show_typing(chat)
        except ChatFailure as failure:
            log.warning("Could not show typing: %s", failure)
            if failure.wait:
                await self._note(chat, failure)
            return False
        return True

    async def _deliver(self, chat: Chat, permit: Permit) -> None:
        attempt = VOIDED
        if not self._sends.is_void(permit.lease):
            made = await self._sends.make(permit.lease, lambda: self._transmit(chat, permit))
            attempt = made or Attempt("unknown", CUT)
        attempts = dict.fromkeys(permit.recipients, attempt)
        await retry_until_available(lambda: self._gate.report(self._credential.bearer, permit.lease, attempts))

    async def _transmit(self, chat: Chat, permit: Permit) -> Attempt:
        part, *more = compose(permit)[permit.message.parts_sent :]
        try:
            await self._adapter.send(chat, part)
        except ChatFailure as failure:
            if failure.wait:
                await self._note(chat, failure)
            return Attempt(failure.kind if failure.kind in ("later", "unknown") else "never", failure.detail)
        return Attempt("part" if more else "sent", "")

    async def _note(self, chat: Chat, failure: ChatFailure) -> None:
        await retry_until_available(lambda: self._gate.note_chat_failure(self._credential.bearer, chat.id, failure))
