"""The actor that runs one Teams bot's connector."""

from journeyman.actors.shell import Shell, StartOptions
from journeyman.connectors.teams import TeamsConnector
from journeyman.graph.records.teams import TeamsBot
from journeyman.mailbox.teams.cloud import Cloud


class TeamsActor(Shell):
    serves: TeamsConnector

    def __init__(self, options: StartOptions, cloud: Cloud, bot: TeamsBot, secret: str) -> None:
        from journeyman.mailbox.teams.adapter import Adapter  # the server imports this shell, and needs no SDK

        super().__init__(options)
        self.serves = TeamsConnector(self.credential, self.gate.teams, bot, Adapter(cloud, bot, secret))

    async def work(self) -> None:
        await self.serves.run()
