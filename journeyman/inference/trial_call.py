"""Tries a chat model with a real tool call and a reply in JSON. It is shown nothing of the org's."""

import secrets

from pydantic import BaseModel

from journeyman.inference.chat import ChatClient, Prompt
from journeyman.inference.chat_failures import SetupFault

TOOL = "get_code_word"


class Word(BaseModel):
    word: str


async def try_out(chat: ChatClient) -> None:
    """Raise a `ModelFailure` unless the model does all that workers and the extractor need of it."""
    try:
        await chat.load()
        await _call_a_tool(chat)
        await _answer_in_json(chat)
    except SetupFault as fault:
        if not fault.said:
            raise
        said = " ".join(fault.said.split())
        for part in chat.settings.key.get_secret_value().split(":") if chat.settings.key else ():
            said = said.replace(part, "…") if part else said
        raise SetupFault(f"{fault.message} It said: “{said[:300]}”", fault.remedy, fault.status) from None


async def _call_a_tool(chat: ChatClient) -> None:
    from pydantic_ai.messages import ModelMessage, ModelRequest, ToolReturnPart, UserPromptPart
    from pydantic_ai.models import ModelRequestParameters
    from pydantic_ai.tools import ToolDefinition

    schema = {"type": "object", "properties": {"day": {"type": "string"}}, "required": ["day"]}
    tool = ToolDefinition(name=TOOL, description="Get the code word for a day.", parameters_json_schema=schema)
    parameters, name = ModelRequestParameters(function_tools=[tool]), chat.settings.name
    asked = "What is the code word for Monday? Get it with your tool, and then tell me."
    messages: list[ModelMessage] = [ModelRequest([UserPromptPart(asked)])]
    response, _ = await chat.send(messages, parameters)
    remedy = "Choose a model that calls tools, and turn tool calling on in its server."
    if {call.tool_name for call in response.tool_calls} != {TOOL}:
        raise SetupFault(f"{name} answered, but didn't call the tool that it was given.", remedy)
    word = secrets.choice(("walnut", "lantern", "pebble", "saffron", "tundra"))
    results = ModelRequest([ToolReturnPart(TOOL, word, call.tool_call_id) for call in response.tool_calls])
    response, _ = await chat.send([*messages, response, results], parameters)
    if word not in (response.text or "").lower():
        raise SetupFault(f"{name} called the tool, but didn't use its result.", remedy)


async def _answer_in_json(chat: ChatClient) -> None:
    prompt = Prompt("Repeat the word.", '{"word": "ready"}', Word)
    response, _ = await chat.send(*prompt.request())
    if prompt.read(response) is None:
        raise SetupFault(f"{chat.settings.name} answered, but not in JSON.", "Use a server that supports JSON schemas.")
