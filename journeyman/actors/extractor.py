from journeyman.actors import remote, this_node
from journeyman.actors.shell import Shell, StartOptions
from journeyman.inference.model_files import LocatedModels
from journeyman.memory.pipeline.extractor import Extractor


class ExtractorActor(Shell):
    def __init__(self, options: StartOptions, model: LocatedModels | None) -> None:
        super().__init__(options)
        models = this_node.models(model, threads=max(this_node.cores() // 2, 1))
        gate = self.gate.extractors
        self._extractor = Extractor(self.credential, gate, remote.memory(), models, self.chat(gate))

    async def work(self) -> None:
        this_node.step_back()
        await self._extractor.run(self.options.idle_seconds)
