"""Asks the chat model for one word. It is shown nothing of the org's."""

from pydantic import BaseModel

from journeyman.inference.chat import ChatClient, ModelDown, Prompt
from journeyman.ops.doctor.findings import Finding, failed, ok
from journeyman.settings import ChatModel

PART = "chat model"


class Word(BaseModel):
    word: str


async def examine(model: ChatModel | None) -> list[Finding]:
    if model is None:
        return []
    try:
        reply, _ = await ChatClient(model).ask(Prompt("Repeat the word.", '{"word": "ready"}', Word, 50))
    except ModelDown as outage:
        mend = "Start its server, and check the `url` (which often ends in /v1), `name` and `key` of `chat_model`."
        return [failed(PART, str(outage), mend)]
    if reply is None:
        return [failed(PART, f"{model.name} answered, but not in JSON.", "Use a server that supports JSON schemas.")]
    return [ok(PART, f"{model.name} answered.")]
