from journeyman.actors import remote, this_node
from journeyman.actors.shell import Shell, StartOptions
from journeyman.inference.embedder import Embedder
from journeyman.inference.model_files import ModelFiles
from journeyman.memory.pipeline.extractor import Extractor


class ExtractorActor(Shell):
    def __init__(self, orders: StartOptions, model: ModelFiles | None) -> None:
        super().__init__(orders)
        embedder = Embedder(this_node.copy_of(model), threads=max(this_node.cores() // 2, 1)) if model else None
        gate = self.gate.extractors
        self._extractor = Extractor(self.card, gate, remote.memory(), embedder, self.chat(gate))

    async def work(self) -> None:
        this_node.step_back()
        await self._extractor.run(self.orders.idle_seconds)
