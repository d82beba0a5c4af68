"""`/mcp`. It keeps no state between requests, so any replica can answer any of them."""

import logging
from functools import cache
from importlib.metadata import version
from typing import Any

from mcp import types
from mcp.server.lowlevel import Server
from mcp.server.streamable_http_manager import StreamableHTTPSessionManager
from pydantic import BaseModel, ValidationError
from starlette.requests import Request
from starlette.types import Receive, Scope, Send

from journeyman.ops.api.access import bearer_of
from journeyman.ops.api.outcomes import Outage, Refusal
from journeyman.ops.mcp.instructions import INSTRUCTIONS
from journeyman.ops.mcp.results import structured
from journeyman.ops.mcp.tools import TOOLS, App
from journeyman.org.auth.session import Session
from journeyman.outcomes import Refused, Unavailable, bad_input
from journeyman.policy.authority import counts_as_a_person
from journeyman.policy.verdict import enforce

log = logging.getLogger(__name__)
logging.getLogger("mcp").setLevel(logging.WARNING)  # it would log each request's start and end


class McpEndpoint:
    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        # Every request needs a token, which a web page can't borrow. So the SDK's check of `Host` adds nothing.
        service = scope["app"].state.service
        session = Session(service.store, bearer_of(Request(scope)))
        enforce(counts_as_a_person(await session.caller()))
        manager = StreamableHTTPSessionManager(_server(App(service, session)), json_response=True, stateless=True)
        async with manager.run():
            await manager.handle_request(scope, receive, send)


def _server(app: App) -> Server[Any]:
    async def list_tools(*_: object) -> types.ListToolsResult:
        return types.ListToolsResult(tools=listed())

    async def call_tool(_: object, asked: types.CallToolRequestParams) -> types.CallToolResult:
        return structured(await _outcome(app, asked.name, asked.arguments or {}))

    return Server(
        "journeyman", version=_version(), instructions=INSTRUCTIONS, on_list_tools=list_tools, on_call_tool=call_tool
    )


@cache
def _version() -> str:
    return version("journeyman")


@cache
def listed() -> list[types.Tool]:
    return [
        types.Tool(
            name=name,
            description=tool.description,
            input_schema=tool.arguments.model_json_schema(),
            annotations=types.ToolAnnotations(
                read_only_hint=tool.reads_only, destructive_hint=False, open_world_hint=False
            ),
        )
        for name, tool in TOOLS.items()
    ]


async def _outcome(app: App, name: str, arguments: dict[str, Any]) -> BaseModel:
    try:
        return await _call(app, name, arguments)
    except Refused as refusal:
        await app.service.note_refusal(app.session.bearer, name if name in TOOLS else "mcp", refusal)
        return Refusal.of(refusal)
    except Unavailable as outage:
        return Outage(message=str(outage))
    except Exception as error:  # the SDK would pass its words on to the app
        log.exception("The tool %s failed", name)
        return Outage.of_failure(error)


async def _call(app: App, name: str, arguments: dict[str, Any]) -> BaseModel:
    if (tool := TOOLS.get(name)) is None:
        raise Refused("unknown-tool", f"There is no tool {name[:80]!r}.", f"Use one of: {', '.join(TOOLS)}.")
    try:
        given = tool.arguments.model_validate(arguments)
    except ValidationError as error:
        raise bad_input(error.errors(), "the arguments") from error
    return await tool.call(app, given)
