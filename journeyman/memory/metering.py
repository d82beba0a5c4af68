"""Calls the chat model within the caller's limits, and goes to the fallback where it must."""

import logging
import secrets
from collections.abc import Sequence
from decimal import Decimal
from typing import TYPE_CHECKING, NamedTuple, Protocol

import anyio

from journeyman.inference.chat import ChatClient, Prompt, Shape
from journeyman.inference.chat_failures import ModelDown, ModelFailure
from journeyman.inference.tokens import Tokens
from journeyman.logs import Safe
from journeyman.org.auth.actor_credential import ActorCredential
from journeyman.org.auth.credentials import Bearer
from journeyman.org.budget.ledger import MILLION
from journeyman.org.chat_models.local_only import Contents
from journeyman.outcomes import Refused
from journeyman.policy.model_use import ABOUT_ONE_MODEL
from journeyman.retry import retry_until_available

if TYPE_CHECKING:
    from pydantic_ai.messages import ModelMessage, ModelResponse
    from pydantic_ai.models import ModelRequestParameters

LONGEST_WAIT, MOST_WAITS = 30, 2
"""A longer `Retry-After`, in seconds, or one more than this, is an outage for the caller to sit out."""
log = logging.getLogger(__name__)


class Meter(Protocol):
    async def reserve_call(
        self, bearer: Bearer, call: str, client: str | None, most: Tokens, model: str, contents: Contents, /
    ) -> None: ...
    async def settle_call(self, bearer: Bearer, call: str, used: Tokens | None, model: str, cause: str, /) -> int: ...


class Reply(NamedTuple):
    response: "ModelResponse"
    model: str
    """The name of the model that answered."""
    read: int
    """The tokens of the whole prompt, with the cached ones."""
    cached: int
    written: int
    cost: Decimal
    """In US dollars."""


class MeteredChat:
    def __init__(
        self,
        chat: ChatClient,
        meter: Meter,
        credential: ActorCredential,
        fallback: ChatClient | None = None,
        question: str = "",
    ) -> None:
        """`question` is what a person asked directly. For a worker, the gate has the request's words itself."""
        self.name = chat.settings.name
        self._models = [chat, fallback] if fallback else [chat]
        self._meter = meter
        self._credential = credential
        self._question = question

    @property
    def context_window(self) -> int:
        """The tokens of prompt and reply together that each of its models can take."""
        return min(each.context_window for each in self._models)

    @property
    def longest_prompt(self) -> int:
        """The tokens of a prompt that leaves each of its models room for its longest reply."""
        return min(each.context_window - each.longest_reply for each in self._models)

    async def load(self) -> None:
        """Import Pydantic AI off the event loop. Call it before importing a module that does."""
        await anyio.to_thread.run_sync(self._import)

    async def ask(self, prompt: Prompt[Shape], client: str | None, sources: Sequence[str] = ()) -> Shape | None:
        """Ask the model, or return None if it is refused, fails or makes no sense. Everything works without it."""
        await self.load()
        try:
            reply = await self.respond(*prompt.request(), client, sources)
        except Refused as refusal:
            if refusal.rule == "credential":
                raise
            return None  # the gate has put the refusal in the audit log
        except ModelFailure:
            return None  # it is in the log
        if (answer := prompt.read(reply.response)) is None:
            log.warning("The reply of %s didn't have the shape that was asked for.", Safe(reply.model))
        return answer

    async def respond(
        self,
        messages: "list[ModelMessage]",
        parameters: "ModelRequestParameters",
        client: str | None,
        sources: Sequence[str] = (),
    ) -> Reply:
        """Have the first model that is up and allowed respond. It raises `Refused`, or a `ModelFailure`.

        `client` is the one whose material is in the prompt. The gate finds any others from the IDs in `sources`.
        """
        contents, waits = Contents(tuple(sources), self._question), 0
        while True:
            refusals, outages = [], []
            for model in self._models:
                try:
                    return await self._paid_for(model, messages, parameters, client, contents)
                except ModelDown as outage:
                    outages.append(outage)
                except Refused as refusal:
                    if refusal.rule not in ABOUT_ONE_MODEL:
                        raise
                    refusals.append(refusal)
            if not outages:
                raise refusals[0]
            wait = min((each.retry_after for each in outages if each.retry_after is not None), default=None)
            if wait is None or wait > LONGEST_WAIT or waits == MOST_WAITS:
                raise outages[0]
            waits += 1
            await anyio.sleep(wait)

    async def _paid_for(
        self,
        model: ChatClient,
        messages: "list[ModelMessage]",
        parameters: "ModelRequestParameters",
        client: str | None,
        contents: Contents,
    ) -> Reply:
        meter, credential, call, id = self._meter, self._credential, secrets.token_hex(8), model.named.id

        async def settle(used: Tokens | None, cause: str = "") -> int:
            return await retry_until_available(lambda: meter.settle_call(credential.bearer, call, used, id, cause))

        most = model.most_for(messages, parameters)
        await retry_until_available(lambda: meter.reserve_call(credential.bearer, call, client, most, id, contents))
        if pause := model.pause:  # after the gate's verdict, so that nobody waits for a model that they may not use
            await settle(None)
            raise ModelDown(f"{model.settings.name} has asked for a pause.", retry_after=pause)
        try:
            response, used = await model.send(messages, parameters)
        except ModelFailure as failure:
            log.warning("A call to a chat model failed. %s", Safe(str(failure)))
            await settle(failure.used, str(failure))
            raise
        cost = Decimal(await settle(used)) / MILLION
        return Reply(response, model.settings.name, used.read, used.cached, used.written, cost)

    def _import(self) -> None:
        import pydantic_ai.direct  # noqa: F401

        self.context_window  # noqa: B018  it may have to read the price list


def metered(
    models: Sequence[ChatClient], meter: Meter, credential: ActorCredential, question: str = ""
) -> MeteredChat | None:
    """Meter a first model and any fallback. Return None where there is no model."""
    if not models:
        return None
    return MeteredChat(models[0], meter, credential, models[1] if models[1:] else None, question)
