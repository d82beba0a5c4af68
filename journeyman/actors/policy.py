"""The actor that runs the gate."""

from journeyman.actors import remote
from journeyman.actors.shell import Shell, StartOptions
from journeyman.graph.configured import store_for
from journeyman.settings import Settings
from journeyman.work.gate.gate import Gate
from journeyman.work.gate.spans import SpanExporter


class PolicyActor(Shell):
    def __init__(self, options: StartOptions, settings: Settings) -> None:
        super().__init__(options)
        self.store = store_for(settings)
        self.serves = self.gate = Gate(
            self.credential,
            self.store,
            remote.memory(),
            settings.sender_rate,
            settings.chat_model,
            settings.public_url,
            SpanExporter(settings.otlp_endpoint) if settings.otlp_endpoint else None,
        )

    async def work(self) -> None:
        await self.gate.audit.run()
