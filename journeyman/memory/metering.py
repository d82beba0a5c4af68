"""Calling the chat model within the caller's limits."""

import logging
import secrets
from collections.abc import Awaitable, Callable
from typing import Protocol, TypeVar

from journeyman.inference.chat import ChatClient, ModelDown, Prompt, Shape
from journeyman.inference.tokens import Tokens
from journeyman.org.auth.actor_credential import ActorCredential
from journeyman.org.auth.credentials import Bearer
from journeyman.outcomes import Refused
from journeyman.retry import retry_until_available

R = TypeVar("R")
log = logging.getLogger(__name__)


class Meter(Protocol):
    async def reserve_call(self, bearer: Bearer, call: str, client: str | None, most: Tokens) -> None: ...
    async def settle_call(self, bearer: Bearer, call: str, used: Tokens | None) -> None: ...


class MeteredChat:
    def __init__(self, chat: ChatClient, meter: Meter, credential: ActorCredential) -> None:
        self.name = chat.settings.name
        self.chat = chat
        self._meter = meter
        self._credential = credential

    async def ask(self, prompt: Prompt[Shape], client: str | None) -> Shape | None:
        """Ask the model, or return None if it is refused, down or makes no sense. Everything works without it."""
        try:
            return await self.paid_for(lambda: self.chat.ask(prompt), prompt.most_tokens, client)
        except Refused as refusal:
            if refusal.rule == "credential":
                raise
            return None  # the gate has put the refusal in the audit log
        except ModelDown as outage:
            log.warning("Going on without the chat model. %s", outage)
            return None

    async def paid_for(self, request: Callable[[], Awaitable[tuple[R, Tokens]]], most: Tokens, client: str | None) -> R:
        call = secrets.token_hex(8)
        await retry_until_available(lambda: self._meter.reserve_call(self._credential.bearer, call, client, most))
        try:
            reply, used = await request()
        except ModelDown as outage:
            await self._settle(call, most if outage.maybe_paid else None)
            raise
        await self._settle(call, used)
        return reply

    async def _settle(self, call: str, used: Tokens | None) -> None:
        await retry_until_available(lambda: self._meter.settle_call(self._credential.bearer, call, used))
