"""One MCP server's connector. It alone holds that server's secret, and calls a tool only with a permit."""

import asyncio
import logging
from typing import Literal, Protocol

from pydantic import JsonValue

from journeyman.connectors.tool_server import TIME_LIMIT, connect, kind_of
from journeyman.org.auth.actor_credential import ActorCredential
from journeyman.org.auth.credentials import Bearer
from journeyman.retry import retry_until_available
from journeyman.tasks import first_to_end

AT_ONCE = 4
Ending = Literal["done", "not-made", "unknown"]

log = logging.getLogger(__name__)


class ToolGate(Protocol):
    async def take_tool_call(self, bearer: Bearer, wait: float) -> str | None: ...
    async def begin_tool_call(self, bearer: Bearer, id: str) -> tuple[str, dict[str, JsonValue]] | None: ...
    async def report_tool_call(self, bearer: Bearer, id: str, ending: Ending, result: str) -> None: ...


class ToolConnector:
    def __init__(
        self, credential: ActorCredential, gate: ToolGate, url: str, secret: str | None, limit: float = TIME_LIMIT
    ) -> None:
        self._credential = credential
        self._gate = gate
        self._url = url
        self._secret = secret
        self._limit = limit

    async def run(self) -> None:
        await first_to_end(*(self._keep_calling() for _ in range(AT_ONCE)))

    async def _keep_calling(self) -> None:
        while True:
            await self.call_next(30)

    async def call_next(self, wait: float) -> bool:
        id = await retry_until_available(lambda: self._gate.take_tool_call(self._credential.bearer, wait))
        if id is None:
            return False
        ending, result = await self._call(id)
        await retry_until_available(lambda: self._gate.report_tool_call(self._credential.bearer, id, ending, result))
        return True

    async def _call(self, id: str) -> tuple[Ending, str]:
        """Make one tool call. It connects before it asks for the permit, so an outage leaves nothing in doubt."""
        outcome: tuple[Ending, str] = ("not-made", "")
        try:
            async with asyncio.timeout(self._limit), connect(self._url, self._secret) as server:
                if permit := await retry_until_available(
                    lambda: self._gate.begin_tool_call(self._credential.bearer, id)
                ):
                    outcome = ("unknown", "")
                    outcome = ("done", await server.call(*permit))
        except Exception as error:  # noqa: BLE001 - the SDK raises many kinds, and each becomes the call's outcome
            log.warning("Call %s to %s ended as %s (%s).", id, self._url, outcome[0], kind_of(error))
        return outcome
