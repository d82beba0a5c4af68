"""The actor that keeps one platform account's spaces in sync."""

from journeyman.actors.shell import Shell, StartOptions
from journeyman.connectors import platforms
from journeyman.connectors.feeds.connector import FeedConnector, WebhookTarget
from journeyman.connectors.feeds.platform import Setup


class FeedActor(Shell):
    serves: FeedConnector

    def __init__(
        self, options: StartOptions, platform: str, setup: Setup, webhook: WebhookTarget, every: float
    ) -> None:
        super().__init__(options)
        self._every = every
        self.serves = FeedConnector(self.credential, self.gate.feeds, platforms.named(platform)(setup), webhook)

    async def work(self) -> None:
        await self.serves.run(self._every)
