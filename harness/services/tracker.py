"""A ticket tracker as a real MCP server of the SDK, on loopback, behind a bearer token."""

import asyncio
import socket
import threading

import pytest
import uvicorn
from starlette.responses import Response

TOKEN = "tracker-token-5f2c"


class Tracker:
    def __init__(self, port):
        from mcp.server import MCPServer  # every test run loads this file

        self.url = f"http://127.0.0.1:{port}/mcp"
        self.calls = []
        self.found = "T-1: the gate sticks. See https://tracker.acme.example/T-1"
        self.stalls = self.down = False
        server = MCPServer("tracker", log_level="WARNING")

        @server.tool()
        async def search(query: str) -> str:
            """Find tickets."""
            await self._called("search", query)
            return self.found

        @server.tool()
        async def create(title: str) -> str:
            """Open a ticket."""
            await self._called("create", title)
            return "Opened T-2."

        @server.tool()
        async def wipe() -> str:
            """Delete every ticket."""
            await self._called("wipe", "")
            return "Gone."

        self._app = server.streamable_http_app(stateless_http=True, json_response=True)

    async def _called(self, *call):
        self.calls.append(call)
        while self.stalls:
            await asyncio.sleep(0.02)

    async def __call__(self, scope, receive, send):
        known = (b"authorization", f"Bearer {TOKEN}".encode()) in scope.get("headers", [])
        if scope["type"] == "http" and (self.down or not known):
            return await Response(status_code=503 if self.down else 401)(scope, receive, send)
        return await self._app(scope, receive, send)


@pytest.fixture
def tracker():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        tracker = Tracker(listener.getsockname()[1])
        server = uvicorn.Server(uvicorn.Config(tracker, log_config=None, interface="asgi3"))
        thread = threading.Thread(target=server.run, args=[[listener]])
        thread.start()
        yield tracker
        tracker.stalls, server.should_exit = False, True
        thread.join()
