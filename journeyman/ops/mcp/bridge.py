"""MCP on standard input and output, passed on to a server's `/mcp`. It loads none of the server's own modules."""

import asyncio
import logging
import os
from collections.abc import Awaitable, Callable
from importlib.metadata import version
from typing import Any, TypeVar
from urllib.parse import quote

import httpx2
from mcp import Client, MCPError, types
from mcp.client.streamable_http import streamable_http_client
from mcp.server.lowlevel import Server
from mcp.server.stdio import stdio_server
from pydantic import RootModel

from journeyman.files import write_private
from journeyman.ops.client import client
from journeyman.ops.helper.installed import Installed
from journeyman.ops.mcp.instructions import INSTRUCTIONS
from journeyman.ops.mcp.results import structured
from journeyman.ops.server.home import Home
from journeyman.outcomes import Refused, Unavailable

TIME_LIMIT = 300
T = TypeVar("T")

log = logging.getLogger(__name__)


class Bridge:
    """The stdio bridge. Each request finds the server afresh, so it outlasts a restart, a new port or a new token."""

    def __init__(self, as_helper: bool, acting_as: str | None) -> None:
        self._as_helper, self._acting_as = as_helper, acting_as
        self._last_tools = Home.named().folder / "mcp-tools.json"

    def serve(self) -> None:
        asyncio.run(self._serve())

    async def _serve(self) -> None:
        server: Server[Any] = Server(
            "journeyman",
            version=version("journeyman"),
            instructions=INSTRUCTIONS,
            on_list_tools=self.list_tools,
            on_call_tool=self.call_tool,
        )
        async with stdio_server() as (reading, writing):
            await server.run(reading, writing, server.create_initialization_options())

    async def list_tools(self, *_: object) -> types.ListToolsResult:
        """List the tools, or in an outage the last list that was kept, since an app asks only once, at its start."""
        try:
            listed = types.ListToolsResult(tools=(await self._ask(lambda server: server.list_tools())).tools)
        except (Refused, Unavailable) as failure:
            try:
                return types.ListToolsResult.model_validate_json(self._last_tools.read_bytes())
            except (OSError, ValueError):
                raise MCPError(types.INTERNAL_ERROR, str(failure)) from failure
        try:
            write_private(self._last_tools, listed.model_dump_json(by_alias=True, exclude_none=True))
        except OSError as error:
            log.warning("The list of tools is not kept for an outage: %s", error)
        return listed

    async def call_tool(self, _: object, asked: types.CallToolRequestParams) -> types.CallToolResult:
        try:
            result = await self._ask(lambda server: server.call_tool(asked.name, asked.arguments))
            return structured(RootModel[Any](result.structured_content))
        except Refused as refusal:
            fields = {"rule": refusal.rule, "message": refusal.message, "instead": refusal.instead}
            return structured(RootModel[Any]({"outcome": "refused", **fields}))
        except Unavailable as outage:
            return structured(RootModel[Any]({"outcome": "unavailable", "message": str(outage)}))

    def _address(self) -> tuple[str, str]:
        home, helper = Home.in_use(), Installed.here()
        token = os.environ.get("JOURNEYMAN_TOKEN") or home.saved("token")
        if self._as_helper or (not token and helper.read().get("token")):
            token = helper.token()
            return helper.url(), token
        if not token:
            raise Refused("credential", "Nobody is signed in.", "Run `journeyman login`, or set JOURNEYMAN_TOKEN.")
        return client.Client.url_for(home), token.strip()

    async def _ask(self, request: Callable[[Client], Awaitable[T]]) -> T:
        url, token = self._address()
        headers = {"Authorization": f"Bearer {quote(token)}"}
        headers |= {"Journeyman-As": quote(self._acting_as)} if self._acting_as else {}
        secure, said = url.startswith("https:"), dict[str, Any]()

        async def note_outcome(response: httpx2.Response) -> None:
            """Keep the body of an HTTP error, of which the SDK keeps only the status."""
            if response.is_error and "json" in response.headers.get("Content-Type", ""):
                await response.aread()
                said.update(response.json())

        try:
            # Plain HTTP is for a server nearby: no proxy should see the token.
            http = httpx2.AsyncClient(
                headers=headers,
                timeout=httpx2.Timeout(TIME_LIMIT, connect=10),
                trust_env=secure,
                verify=secure,
                event_hooks={"response": [note_outcome]},
            )
            transport = streamable_http_client(f"{url.rstrip('/')}/mcp", http_client=http)
            async with http, Client(transport, cache=None, validate_tool_results=False) as server:
                return await request(server)
        except Exception as error:
            if said.get("outcome") == "refused":
                raise Refused(said["rule"], said["message"], said["instead"]) from error
            raise Unavailable(said.get("message") or f"No Journeyman server answers at {url}.") from error
