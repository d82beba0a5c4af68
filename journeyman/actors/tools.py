"""The actor that calls one MCP server's tools."""

from journeyman.actors.shell import Shell, StartOptions
from journeyman.connectors.tools import ToolConnector


class ToolsActor(Shell):
    def __init__(self, options: StartOptions, url: str, secret: str | None) -> None:
        super().__init__(options)
        self._connector = ToolConnector(self.credential, self.gate.tools, url, secret)

    async def work(self) -> None:
        await self._connector.run()
