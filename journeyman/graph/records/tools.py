"""Outside tools: the MCP servers that offer them, which worker may use which, and each call."""

from datetime import datetime
from typing import Literal

from pydantic import JsonValue

from journeyman.graph.records.values import Value
from journeyman.graph.store import Node

CallState = Literal["queued", "taken", "running", "done", "not-made", "unknown"]
UNDER_WAY = ("queued", "taken", "running")


class ToolSpec(Value):
    name: str
    description: str
    parameters: dict[str, JsonValue]


class ToolServer(Node):
    """An MCP server, with the tools that it offers. Its secret is never stored with it."""

    indexed = ("name",)

    name: str
    url: str
    tools: tuple[ToolSpec, ...] = ()
    """As it listed them when it was last registered."""
    has_secret: bool = False
    edition: int = 0
    """Goes up when it is registered again, which restarts its connector."""


class Grant(Node):
    indexed = ("worker", "server")

    worker: str
    server: str
    alias: str
    """What a model calls it."""
    tool: ToolSpec
    """As the admin saw it. A server can't put new words in a prompt by changing its description."""
    places: tuple[str, ...]
    client: str | None
    changes_things: bool


class ToolCall(Node):
    """One call of a tool. Its arguments and its result are kept as steps, where an erasure finds them."""

    indexed = ("server", "state", "root", "request")

    server: str
    worker: str
    request: str
    root: str
    """The message that began it all, which is `request` unless that was handed on."""
    grant: str
    label: str
    places: tuple[str, ...]
    changes_things: bool
    state: CallState = "queued"
    holder: str | None = None
    """The credential of the connector that took it."""
    since: datetime
    """When it came into its state, in real time."""
    tries: int = 0
