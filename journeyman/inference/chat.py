"""Makes one request to one chat model, through Pydantic AI."""

import json
import os
import socket
import time
from contextlib import suppress
from dataclasses import replace
from functools import cached_property
from typing import TYPE_CHECKING, Generic, NamedTuple, TypeVar
from urllib.parse import urlsplit

from anyio import Lock, to_thread
from pydantic import BaseModel, ValidationError

from journeyman import destinations
from journeyman.inference import price_list
from journeyman.inference.chat_failures import ModelDown, SetupFault, check_whole, failure_from
from journeyman.inference.chat_providers import model_for
from journeyman.inference.named_models import NamedModel
from journeyman.inference.tokens import Tokens, most_tokens
from journeyman.outcomes import Refused
from journeyman.settings import ChatModel

if TYPE_CHECKING:
    from pydantic_ai.messages import ModelMessage, ModelResponse
    from pydantic_ai.models import Model, ModelRequestParameters
    from pydantic_ai.settings import ModelSettings

# Pydantic AI would look for a newer version of itself. Every import of it comes after this module's.
os.environ.update(PYDANTIC_AI_NO_VERSION_CHECK="1", PYDANTIC_AI_NO_BANNER="1")

Shape = TypeVar("Shape", bound=BaseModel)
OLLAMA_WINDOW, USUAL_WINDOW = 4096, 32_768
PLAIN_CAP, REASONING_CAP = 4096, 16_000
BYTES_IN_A_TOKEN = 4
"""About right for English, and too many for most other text."""
LONGEST_PAUSE = 3600


class Prompt(NamedTuple, Generic[Shape]):
    """A question whose answer is JSON of a given shape."""

    instructions: str
    data: str
    shape: type[Shape]

    def request(self) -> "tuple[list[ModelMessage], ModelRequestParameters]":
        from pydantic_ai.messages import ModelRequest, SystemPromptPart, UserPromptPart
        from pydantic_ai.models import ModelRequestParameters
        from pydantic_ai.output import OutputObjectDefinition

        schema = self.shape.model_json_schema()
        # The schema is also in words, since some servers pass over the one in the request.
        system = f"{self.instructions}\nAnswer with JSON of this schema:\n{json.dumps(schema)}"
        output = OutputObjectDefinition(schema, self.shape.__name__)
        parameters = ModelRequestParameters(output_mode="native", output_object=output, prompted_output_template=False)
        return [ModelRequest([SystemPromptPart(system), UserPromptPart(self.data)])], parameters

    def read(self, response: "ModelResponse") -> Shape | None:
        """Return the object in a reply, without any code fence around it, or None if it doesn't fit the shape."""
        text = response.text or ""
        try:
            return self.shape.model_validate_json(text[text.find("{") : text.rfind("}") + 1])
        except ValidationError:
            return None


class ChatClient:
    def __init__(self, model: NamedModel | ChatModel) -> None:
        self.named = model if isinstance(model, NamedModel) else NamedModel(model)
        self.settings = self.named.settings
        self._loading = Lock()
        self._not_before = 0.0

    @cached_property
    def context_window(self) -> int:
        settings = self.settings
        usual = OLLAMA_WINDOW if settings.provider == "ollama" else USUAL_WINDOW
        return settings.context_window or price_list.look_up(settings.provider, settings.name).context_window or usual

    @property
    def longest_reply(self) -> int:
        """The token cap. Reasoning counts toward it, and hosted models reason unless told not to."""
        settings = self.settings
        hosted = settings.provider in ("openai", "azure", "anthropic", "google") or "anthropic." in settings.name
        reasons = settings.reasoning != "off" if settings.reasoning else hosted
        return settings.max_tokens or min(REASONING_CAP if reasons else PLAIN_CAP, self.context_window // 4)

    @property
    def pause(self) -> float:
        """The seconds that are left of a wait that the provider asked for."""
        return max(self._not_before - time.monotonic(), 0)

    async def load(self) -> None:
        """The libraries take seconds to import, during which this process must still answer."""
        async with self._loading:
            if "_model" not in vars(self):
                await to_thread.run_sync(lambda: (self.context_window, self._model))

    def most_for(self, messages: "list[ModelMessage]", parameters: "ModelRequestParameters") -> Tokens:
        """Return the most that a request can use. Providers add their own words about tools and schemas."""
        added = 800 * bool(parameters.function_tools or parameters.output_tools)
        most = most_tokens(_text_of(messages, parameters), self.longest_reply)
        return most._replace(read=most.read + added)

    async def send(
        self, messages: "list[ModelMessage]", parameters: "ModelRequestParameters"
    ) -> "tuple[ModelResponse, Tokens]":
        """Make exactly one request, so that its cost is known. It raises a `ModelFailure`."""
        await self.load()
        from pydantic_ai import direct

        name, most = self.settings.name, self.most_for(messages, parameters)
        await self._check_address()
        self._check_length(messages, parameters)
        if parameters.output_mode == "native" and not self._model.profile.get("supports_json_schema_output"):
            parameters = replace(parameters, output_mode="prompted")
        try:
            response = await direct.model_request(
                self._model,
                self._model.prepare_messages(messages, parameters),  # as an agent would, for this very model
                model_settings=self._terms(parameters),
                model_request_parameters=parameters,
                instrument=False,
            )
        except Exception as error:  # noqa: BLE001  each SDK has errors of its own, whose words may quote the prompt
            failure = failure_from(error, name, most)
            if isinstance(failure, ModelDown) and failure.retry_after:
                self._not_before = time.monotonic() + min(failure.retry_after, LONGEST_PAUSE)
            raise failure from None
        usage = response.usage
        counted = Tokens(usage.input_tokens, usage.output_tokens, usage.cache_read_tokens, usage.cache_write_tokens)
        used = counted if counted.read else most
        check_whole(response, name, self.longest_reply, used)
        return response, used

    @cached_property
    def _model(self) -> "Model":
        return model_for(self.named)

    def _terms(self, parameters: "ModelRequestParameters") -> "ModelSettings":
        settings = self.settings
        terms: ModelSettings = {"max_tokens": self.longest_reply, "request_timeout": settings.time_limit}
        if settings.provider != "compatible":
            # Storing costs extra, and only a tool loop sends its messages again.
            terms["cache"] = {"messages": bool(parameters.function_tools)}
        if settings.temperature is not None:
            terms["temperature"] = settings.temperature
        elif settings.local and settings.provider in ("ollama", "compatible"):  # many hosted models refuse any
            terms["temperature"] = 0
        if settings.reasoning:
            terms["thinking"] = False if settings.reasoning == "off" else settings.reasoning
        return terms

    async def _check_address(self) -> None:
        """Judge an address that an admin chose. Bedrock's SDK has no hook that would."""
        if self.named.by_admin and self.settings.provider == "bedrock":
            try:
                with suppress(socket.gaierror):  # only a proxy may know the name
                    await destinations.resolve(urlsplit(self.settings.url).hostname or "")
            except Refused as refusal:
                raise SetupFault(refusal.message, refusal.instead) from None

    def _check_length(self, messages: "list[ModelMessage]", parameters: "ModelRequestParameters") -> None:
        """Refuse a prompt that Ollama would shorten without a word, by dropping its first messages."""
        size = len(_text_of(messages, parameters).encode()) // BYTES_IN_A_TOKEN
        if self.settings.provider == "ollama" and size > self.context_window:
            message = f"A prompt of about {size:,} tokens doesn't fit the context window of {self.settings.name}."
            raise SetupFault(message, "Raise OLLAMA_CONTEXT_LENGTH, and set the model's context window to the same.")


def _text_of(messages: "list[ModelMessage]", parameters: "ModelRequestParameters") -> str:
    """Return all that the model reads, for counting."""
    keys = ("tool_name", "args", "content", "signature")
    said = [getattr(part, key, None) for message in messages for part in message.parts for key in keys]
    told = [each.content for each in parameters.instruction_parts or ()] or [getattr(messages[-1], "instructions", "")]
    tools = [
        (each.name, each.description, each.parameters_json_schema)
        for each in (*parameters.function_tools, *parameters.output_tools)
    ]
    schema = parameters.output_object and parameters.output_object.json_schema
    parts = filter(None, [*said, *told, *tools, schema])
    return "\n".join(each if isinstance(each, str) else json.dumps(each, default=str) for each in parts)
