"""The chat providers' APIs: how each is authenticated, what it refuses, and how it words a reply or an error.

Requests and replies are held to the types that each maker publishes in its SDK. The further rules are those of the
makers' documents: Ollama's "OpenAI compatibility", Azure's "API lifecycle", and the references for Gemini's thought
signatures, Anthropic's `usage` and Bedrock's `TokenUsage`.
"""

import base64
import json
import re
from functools import cache
from typing import NamedTuple

READ, CACHED, WRITTEN = 1000, 600, 100
SIGNATURE = base64.b64encode(b"signed reasoning").decode()
OLLAMA_FIELDS = {
    *("model", "messages", "frequency_penalty", "presence_penalty", "response_format", "seed", "stop", "stream"),
    *("stream_options", "temperature", "top_p", "max_tokens", "tools", "tool_choice", "reasoning_effort", "reasoning"),
}


class Turn(NamedTuple):
    """A request, in the same terms for every API."""

    tools: list[str]
    results: list[str]
    cap: int | None
    temperature: float | None


class Said(NamedTuple):
    text: str = ""
    tool: str = ""
    cut: bool = False


ARGUMENTS = {"day": "Monday"}


def _fields(body, published):
    unknown = set(body) - set(published.__annotations__)
    assert not unknown, f"Unknown parameter: {unknown}"


def _bearer(headers):
    return headers.get("Authorization", "").removeprefix("Bearer ")


class ChatCompletions:
    path = r"/v1/chat/completions"
    key = staticmethod(_bearer)

    def read(self, body, headers):
        from openai.types.chat.completion_create_params import CompletionCreateParamsNonStreaming

        _fields(body, CompletionCreateParamsNonStreaming)
        if body["model"].startswith(("gpt-5", "gpt-6")):
            assert "max_tokens" not in body, "Use max_completion_tokens with this model."
            assert "tools" not in body or body.get("reasoning_effort") == "none", "Use /v1/responses for tools."
        return Turn(
            [each["function"]["name"] for each in body.get("tools", ())],
            [each["content"] for each in body["messages"] if each["role"] == "tool"],
            body.get("max_tokens") or body.get("max_completion_tokens"),
            body.get("temperature"),
        )

    def reply(self, body, said):
        from openai.types.chat import ChatCompletion

        message = {"role": "assistant", "content": said.text or None}
        if said.tool:
            function = {"name": said.tool, "arguments": json.dumps(ARGUMENTS)}
            message["tool_calls"] = [{"id": "call_1", "type": "function", "function": function}]
        reason = "length" if said.cut else "tool_calls" if said.tool else "stop"
        usage = {"prompt_tokens": READ, "completion_tokens": WRITTEN, "total_tokens": READ + WRITTEN}
        reply = {"id": "chatcmpl-1", "object": "chat.completion", "created": 1, "model": body["model"]}
        reply["choices"] = [{"index": 0, "finish_reason": reason, "message": message}]
        reply["usage"] = usage | {"prompt_tokens_details": {"cached_tokens": CACHED}}
        ChatCompletion.model_validate(reply)
        return reply

    def error(self, status, message):
        code = {401: "invalid_api_key", 404: "model_not_found", 429: "rate_limit_exceeded"}.get(status)
        return {"error": {"message": message, "type": "invalid_request_error", "param": None, "code": code}}, {}


class Ollama(ChatCompletions):
    def read(self, body, headers):
        """It passes over any field that it doesn't know."""
        return super().read({name: value for name, value in body.items() if name in OLLAMA_FIELDS}, headers)


class Responses(ChatCompletions):
    path = r"/v1/responses"

    def read(self, body, headers):
        from openai.types.responses.response_create_params import ResponseCreateParamsNonStreaming

        _fields(body, ResponseCreateParamsNonStreaming)
        reasons = body.get("reasoning", {}).get("effort") != "none"
        assert not (reasons and "temperature" in body), "Unsupported parameter: 'temperature'."
        for item in body["input"]:
            if item.get("type") == "reasoning" and body.get("store") is False:
                assert item.get("encrypted_content"), "Item not found. Items aren't kept when `store` is false."
        calls = {item["call_id"] for item in body["input"] if item.get("type") == "function_call"}
        outputs = [item for item in body["input"] if item.get("type") == "function_call_output"]
        assert calls == {item["call_id"] for item in outputs}, "No tool output found for function call."
        tools = [each["name"] for each in body.get("tools", ())]
        return Turn(tools, [item["output"] for item in outputs], body["max_output_tokens"], body.get("temperature"))

    def reply(self, body, said):
        from openai.types.responses import Response

        reasoning = {"type": "reasoning", "id": "rs_1", "summary": []}
        if "reasoning.encrypted_content" in body.get("include", ()):
            reasoning["encrypted_content"] = SIGNATURE
        text = [{"type": "output_text", "text": said.text, "annotations": []}]
        item = {"type": "message", "id": "msg_1", "role": "assistant", "status": "completed", "content": text}
        if said.tool:
            item = {"type": "function_call", "id": "fc_1", "call_id": "call_1", "name": said.tool}
            item["arguments"] = json.dumps(ARGUMENTS)
        reply = {"id": "resp_1", "object": "response", "created_at": 1, "model": body["model"], "tools": []}
        reply |= {"output": [reasoning, item], "parallel_tool_calls": True, "tool_choice": "auto"}
        reply["status"] = "incomplete" if said.cut else "completed"
        reply["incomplete_details"] = {"reason": "max_output_tokens"} if said.cut else None
        reply["usage"] = {
            "input_tokens": READ,
            "input_tokens_details": {"cached_tokens": CACHED, "cache_write_tokens": 0},
            "output_tokens": WRITTEN,
            "output_tokens_details": {"reasoning_tokens": 60},
            "total_tokens": READ + WRITTEN,
        }
        Response.model_validate(reply)
        return reply


class Azure(Responses):
    path = r"/openai/v1/responses"

    @staticmethod
    def key(headers):
        return headers.get("api-key") or _bearer(headers)


class Anthropic:
    path = r"/v1/messages(\?beta=true)?"

    @staticmethod
    def key(headers):
        return headers.get("x-api-key") or _bearer(headers)

    def read(self, body, headers):
        from anthropic.types.beta.message_create_params import MessageCreateParamsNonStreaming

        assert headers["anthropic-version"], "The version header is required."
        assert "temperature" not in body, "`temperature` is deprecated for this model."
        _fields(body, MessageCreateParamsNonStreaming)
        blocks = [block for each in body["messages"] for block in each["content"]]
        results = [json.dumps(block["content"]) for block in blocks if block["type"] == "tool_result"]
        if results:
            assert [block for block in blocks if block.get("signature") == SIGNATURE], "Pass the thinking block back."
        return Turn([each["name"] for each in body.get("tools", ())], results, body["max_tokens"], None)

    def reply(self, body, said):
        from anthropic.types.beta import BetaMessage

        block = {"type": "text", "text": said.text}
        if said.tool:
            block = {"type": "tool_use", "id": "toolu_1", "name": said.tool, "input": ARGUMENTS}
        reply = {"id": "msg_1", "type": "message", "role": "assistant", "model": body["model"], "stop_sequence": None}
        reply["content"] = [{"type": "thinking", "thinking": "", "signature": SIGNATURE}, block]
        reply["stop_reason"] = "max_tokens" if said.cut else "tool_use" if said.tool else "end_turn"
        # Its input tokens are only those that the cache had no part in.
        reply["usage"] = {"input_tokens": READ - CACHED - 300, "output_tokens": WRITTEN}
        reply["usage"] |= {"cache_read_input_tokens": CACHED, "cache_creation_input_tokens": 300}
        BetaMessage.model_validate(reply)
        return reply

    def error(self, status, message):
        kinds = {401: "authentication", 403: "permission", 404: "not_found", 429: "rate_limit", 400: "invalid_request"}
        return {"type": "error", "error": {"type": f"{kinds.get(status, 'api')}_error", "message": message}}, {}


class Gemini:
    path = r"/v1beta/models/[\w.-]+:generateContent"

    @staticmethod
    def key(headers):
        return headers.get("x-goog-api-key")

    def read(self, body, headers):
        from google.genai import types

        assert set(body) <= {"contents", "systemInstruction", "tools", "toolConfig", "generationConfig"}
        config = types.GenerationConfig.model_validate(body["generationConfig"])
        parts = [
            part for each in body["contents"] for part in types.Content.model_validate_json(json.dumps(each)).parts
        ]
        signed = all(part.thought_signature == b"signed reasoning" for part in parts if part.function_call)
        assert signed, "Function call is missing a thought_signature."
        return Turn(
            [each.name for tool in body.get("tools", ()) for each in types.Tool(**tool).function_declarations],
            [json.dumps(part.function_response.response) for part in parts if part.function_response],
            config.max_output_tokens,
            config.temperature,
        )

    def reply(self, body, said):
        from google.genai import types

        part = {"functionCall": {"name": said.tool, "args": ARGUMENTS}} if said.tool else {"text": said.text}
        content = {"role": "model", "parts": [part | {"thoughtSignature": SIGNATURE}]}
        reply = {"candidates": [{"content": content, "finishReason": "MAX_TOKENS" if said.cut else "STOP"}]}
        reply["usageMetadata"] = {"promptTokenCount": READ, "cachedContentTokenCount": CACHED}
        reply["usageMetadata"] |= {"candidatesTokenCount": WRITTEN - 60, "thoughtsTokenCount": 60}
        reply |= {"modelVersion": "gemini-3.5-flash", "responseId": "r1"}
        types.GenerateContentResponse.model_validate_json(json.dumps(reply))
        return reply

    def error(self, status, message):
        names = {400: "INVALID_ARGUMENT", 401: "UNAUTHENTICATED", 403: "PERMISSION_DENIED", 404: "NOT_FOUND"}
        name = (names | {429: "RESOURCE_EXHAUSTED"}).get(status, "UNAVAILABLE")
        return {"error": {"code": status, "message": message, "status": name}}, {}


@cache
def _converse():
    from botocore.loaders import Loader
    from botocore.model import ServiceModel

    return ServiceModel(Loader().load_service_model("bedrock-runtime", "service-2")).operation_model("Converse")


class Bedrock:
    path = r"/model/[\w.%-]+/converse"

    @staticmethod
    def key(headers):
        """An API key, or the ID of the access key that signed the request."""
        signed = re.match(r"AWS4-HMAC-SHA256 Credential=(\w+)/\d+/eu-west-1/bedrock/", _bearer(headers))
        return signed[1] if signed else _bearer(headers)

    def read(self, body, headers):
        from botocore.validate import validate_parameters

        validate_parameters(body | {"modelId": "any"}, _converse().input_shape)
        blocks = [block for each in body["messages"] for block in each["content"]]
        tools = body.get("toolConfig", {}).get("tools", ())
        return Turn(
            [each["toolSpec"]["name"] for each in tools if "toolSpec" in each],
            [json.dumps(block["toolResult"]["content"]) for block in blocks if "toolResult" in block],
            body["inferenceConfig"]["maxTokens"],
            body["inferenceConfig"].get("temperature"),
        )

    def reply(self, body, said):
        from botocore.validate import validate_parameters

        use = {"toolUse": {"toolUseId": "tooluse_1", "name": said.tool, "input": ARGUMENTS}}
        reply = {"output": {"message": {"role": "assistant", "content": [use if said.tool else {"text": said.text}]}}}
        reply["stopReason"] = "max_tokens" if said.cut else "tool_use" if said.tool else "end_turn"
        reply["usage"] = {"inputTokens": READ - CACHED - 300, "outputTokens": WRITTEN, "totalTokens": READ + WRITTEN}
        reply["usage"] |= {"cacheReadInputTokens": CACHED, "cacheWriteInputTokens": 300}
        reply["metrics"] = {"latencyMs": 5}
        validate_parameters(reply, _converse().output_shape)
        return reply

    def error(self, status, message):
        kinds = {400: "Validation", 401: "UnrecognizedClient", 403: "AccessDenied", 404: "ResourceNotFound"}
        kind = (kinds | {429: "Throttling"}).get(status, "ServiceUnavailable")
        return {"message": message}, {"x-amzn-ErrorType": f"{kind}Exception"}


APIS = {
    "openai": Responses(),
    "azure": Azure(),
    "anthropic": Anthropic(),
    "google": Gemini(),
    "bedrock": Bedrock(),
    "ollama": Ollama(),
    "compatible": ChatCompletions(),
}
