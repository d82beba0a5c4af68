"""A chat model at any OpenAI-compatible endpoint, through Pydantic AI."""

import json
import os
from functools import cached_property
from typing import TYPE_CHECKING, Generic, NamedTuple, TypeVar

from anyio import to_thread
from pydantic import BaseModel, ValidationError

from journeyman.inference.tokens import Tokens, most_tokens
from journeyman.outcomes import Unavailable
from journeyman.settings import ChatModel

if TYPE_CHECKING:
    from pydantic_ai.messages import ModelMessage, ModelResponse
    from pydantic_ai.models import Model, ModelRequestParameters

# Pydantic AI would look for a newer version of itself. Every import of it comes after this module's.
os.environ.update(PYDANTIC_AI_NO_VERSION_CHECK="1", PYDANTIC_AI_NO_BANNER="1")

Shape = TypeVar("Shape", bound=BaseModel)
TIME_LIMIT = 60


class Prompt(NamedTuple, Generic[Shape]):
    instructions: str
    data: str
    shape: type[Shape]
    longest: int
    """The most tokens that the model may write."""

    @property
    def system(self) -> str:
        return f"{self.instructions}\nAnswer with JSON of this schema:\n{json.dumps(self.shape.model_json_schema())}"

    @property
    def most_tokens(self) -> Tokens:
        """A server may add the schema once more."""
        return most_tokens(2 * self.system + self.data, self.longest)


class ModelDown(Unavailable):
    def __init__(self, message: str, *, maybe_paid: bool = False) -> None:
        super().__init__(message)
        self.maybe_paid = maybe_paid


class ChatClient:
    def __init__(self, settings: ChatModel) -> None:
        self.settings = settings

    async def load(self) -> None:
        """The libraries take seconds to import, during which this process must still answer."""
        if "model" not in vars(self):
            await to_thread.run_sync(lambda: self.model)

    async def ask(self, prompt: Prompt[Shape]) -> tuple[Shape | None, Tokens]:
        """Exactly one request, so that its cost is known. None where the reply doesn't fit the shape."""
        await self.load()
        from pydantic_ai import messages
        from pydantic_ai.models import ModelRequestParameters
        from pydantic_ai.output import OutputObjectDefinition

        request = messages.ModelRequest(
            [messages.SystemPromptPart(prompt.system), messages.UserPromptPart(prompt.data)]
        )
        schema = OutputObjectDefinition(prompt.shape.model_json_schema(), prompt.shape.__name__)
        parameters = ModelRequestParameters(output_mode="native", output_object=schema)
        response, used = await self.send([request], parameters, prompt.most_tokens)
        try:
            return prompt.shape.model_validate_json(response.text or ""), used
        except ValidationError:
            return None, used

    async def send(
        self, messages: "list[ModelMessage]", parameters: "ModelRequestParameters", most: Tokens
    ) -> "tuple[ModelResponse, Tokens]":
        from pydantic_ai import direct, exceptions

        try:
            response = await direct.model_request(
                self.model,
                messages,
                model_settings={"max_tokens": most.written, "temperature": 0, "timeout": TIME_LIMIT},
                model_request_parameters=parameters,
                instrument=False,
            )
        except exceptions.AgentRunError as error:  # its text may quote the prompt, so only its kind is passed on
            unpaid = isinstance(error, exceptions.ModelHTTPError | exceptions.ModelConnectionError)
            unpaid = unpaid and not isinstance(error, exceptions.ModelTimeoutError)
            raise ModelDown(f"The chat model failed ({type(error).__name__}).", maybe_paid=not unpaid) from None
        counted = Tokens(response.usage.input_tokens, response.usage.output_tokens)
        return response, counted if counted.read else most

    @cached_property
    def model(self) -> "Model":
        from openai import AsyncOpenAI
        from pydantic_ai.models.openai import OpenAIChatModel
        from pydantic_ai.providers.openai import OpenAIProvider

        key = self.settings.key.get_secret_value() if self.settings.key else "none"
        client = AsyncOpenAI(base_url=self.settings.url, api_key=key, max_retries=0)
        client.chat.completions  # noqa: B018  or the first request would import its types
        provider = OpenAIProvider(openai_client=client)
        return OpenAIChatModel(self.settings.name, provider=provider, profile={"supports_json_schema_output": True})
