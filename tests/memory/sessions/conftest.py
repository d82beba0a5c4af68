"""Apps that speak MCP to the real service, in one process."""

import pytest

from journeyman.org.workers import agents

SHOP = {"path": "/home/bo/shop", "remote": "git@git.acme.example:acme/shop.git", "first_commit": "a" * 40}


class App:
    def __init__(self, front, token):
        self.front, self.token, self.session = front, token, None

    async def post(self, method, params):
        headers = {"Authorization": f"Bearer {self.token}", "Accept": "application/json, text/event-stream"}
        body = {"jsonrpc": "2.0", "id": 1, "method": method, "params": params}
        return await self.front.http.post("/mcp", json=body, headers=headers | {"MCP-Protocol-Version": "2025-06-18"})

    async def call(self, tool, /, **arguments):
        """In its latest session."""
        if tool not in ("session_start", "space_answer"):
            arguments = {"session": self.session} | arguments
        return (await self.post("tools/call", {"name": tool, "arguments": arguments})).json()["result"][
            "structuredContent"
        ]

    async def start(self, path=None, **more):
        return self._started(await self.call("session_start", agent="Editor", path=path, **more))

    async def open(self, seen=SHOP, **changes):
        """As the helper starts a run."""
        return self._started(
            await self.front.ok(self.token, "POST", "/runs", {"agent": "Editor", "seen": seen | changes})
        )

    async def move(self, seen):
        return await self.front.ok(self.token, "POST", f"/runs/{self.session}/moves", seen)

    async def link(self, place, seen=SHOP, **changes):
        space = (await self.open(seen, **changes))["space"]
        answered = await self.call("space_answer", space=space, answer="link", to=place)
        assert answered["outcome"] == "kept", answered
        return space

    async def remember(self, text, **more):
        kept = await self.call("remember", text=text, **more)
        assert kept["outcome"] == "kept", kept
        return kept["items"]

    async def recall(self, query, **more):
        return " ".join(hit["text"] for hit in (await self.call("recall", query=query, **more))["hits"])

    def _started(self, brief):
        self.session = brief.get("session", self.session)
        return brief


@pytest.fixture
def app_of(firm, front):
    async def attach(person, app="Editor", places=None):
        return App(front, (await firm.do(agents.attach, agents.Attachment(app=app, places=places), by=person)).token)

    return attach


@pytest.fixture
async def bo(app_of):
    return await app_of("bo")


@pytest.fixture
async def cy(app_of):
    return await app_of("cy")


@pytest.fixture
async def di(app_of):
    return await app_of("di")
