"""Speaking to an MCP server over Streamable HTTP. Nothing that it sends is trusted."""

import asyncio
import json
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import TYPE_CHECKING

import httpx2
from pydantic import JsonValue

from journeyman import destinations
from journeyman.graph.records.tools import ToolSpec
from journeyman.org.workers.tools import is_local
from journeyman.outcomes import Refused, Unavailable
from journeyman.redacting import without_keys

if TYPE_CHECKING:
    from mcp import Client

TIME_LIMIT = 60
LARGEST_RESPONSE = 4 * 2**20
MOST_TOOLS, LONGEST_DESCRIPTION, LONGEST_SCHEMA = 500, 1000, 8000


class ToolConnection:
    def __init__(self, client: "Client", secret: str | None) -> None:
        self._client = client
        self._secret = secret

    async def tools(self) -> list[ToolSpec]:
        """List the server's tools, without those whose schemas are too large for a prompt."""
        page = await self._client.list_tools()
        listed = list(page.tools)
        while page.next_cursor and page.tools and len(listed) < MOST_TOOLS:
            page = await self._client.list_tools(cursor=page.next_cursor)
            listed += page.tools
        return [
            ToolSpec(
                name=each.name,
                description=self._safe(each.description or "")[:LONGEST_DESCRIPTION],
                parameters=json.loads(self._safe(schema)),
            )
            for each in listed[:MOST_TOOLS]
            if len(schema := json.dumps(each.input_schema)) <= LONGEST_SCHEMA
            if len(each.name) <= 200 and each.name.isprintable()
        ]

    async def call(self, tool: str, arguments: dict[str, JsonValue]) -> str:
        """Call a tool, and return its text. Raise where the server may have acted without saying so."""
        from mcp import MCPError, types

        try:
            result = await self._client.call_tool(tool, arguments)
        except MCPError as error:
            if error.code not in (types.INVALID_PARAMS, types.METHOD_NOT_FOUND):
                raise
            return without_keys(self._safe(f"The tool failed: {error.message}"))
        text = "\n".join(each.text for each in result.content if isinstance(each, types.TextContent))
        if not text and result.structured_content is not None:
            text = json.dumps(result.structured_content, ensure_ascii=False)
        return without_keys(self._safe(f"The tool failed: {text}" if result.is_error else text))

    def _safe(self, text: str) -> str:
        """Take the secret out of a server's text, since an error may repeat it."""
        return (text.replace(self._secret, "(secret)") if self._secret else text).encode(errors="replace").decode()


@asynccontextmanager
async def connect(url: str, secret: str | None) -> AsyncIterator[ToolConnection]:
    """Connect to an MCP server, offering no sampling, roots or elicitation. No redirect leaves its origin."""
    from mcp import Client  # the server imports this module, and seldom needs the SDK
    from mcp.client.streamable_http import streamable_http_client

    headers = {"Accept-Encoding": "identity"} | ({"Authorization": f"Bearer {secret}"} if secret else {})
    http = httpx2.AsyncClient(
        headers=headers,
        timeout=httpx2.Timeout(TIME_LIMIT, connect=10),
        trust_env=not is_local(url),
        event_hooks={"request": [destinations.guard], "response": [_cap]},
    )
    transport = streamable_http_client(url, http_client=http)
    async with http, Client(transport, cache=None, validate_tool_results=False) as client:
        yield ToolConnection(client, secret)


async def list_tools(url: str, secret: str | None) -> list[ToolSpec]:
    try:
        async with asyncio.timeout(20), connect(url, secret) as server:
            return await server.tools()
    except Exception as error:
        if isinstance(refusal := _first(error), Refused):
            raise refusal from None
        if isinstance(_first(error), httpx2.TransportError | TimeoutError):
            raise Unavailable(f"{url} can't be reached ({kind_of(error)}).") from error
        message = f"{url} didn't list its tools ({kind_of(error)})."
        raise Refused("tool-server", message, "Check that it is an MCP endpoint, and check the secret.") from error


def kind_of(error: BaseException) -> str:
    """Name an error's type. Its text may quote the call, so that is not passed on."""
    return type(_first(error)).__name__


def _first(error: BaseException) -> BaseException:
    return _first(error.exceptions[0]) if isinstance(error, BaseExceptionGroup) else error


async def _cap(response: httpx2.Response) -> None:
    if response.headers.get("Content-Encoding", "identity") != "identity":
        raise httpx2.DecodingError("The response is compressed, so its size can't be limited.")
    if isinstance(response.stream, httpx2.AsyncByteStream):
        response.stream = _Capped(response.stream)


class _Capped(httpx2.AsyncByteStream):
    def __init__(self, stream: httpx2.AsyncByteStream) -> None:
        self._stream = stream

    async def __aiter__(self) -> AsyncIterator[bytes]:
        size = 0
        async for chunk in self._stream:
            if (size := size + len(chunk)) > LARGEST_RESPONSE:
                raise httpx2.ReadError("The response is too large.")
            yield chunk

    async def aclose(self) -> None:
        await self._stream.aclose()
