import logging
from datetime import timedelta

from journeyman.actors import remote, this_node
from journeyman.actors.shell import Shell, StartOptions
from journeyman.graph.configured import indexes_for, store_for
from journeyman.inference.model_files import LocatedModels
from journeyman.memory import reader_pool
from journeyman.memory.service import MemoryService
from journeyman.settings import Settings


class MemoryActor(Shell):
    serves: MemoryService

    def __init__(self, options: StartOptions, settings: Settings, model: LocatedModels | None) -> None:
        super().__init__(options)
        reader_pool.log.setLevel(logging.INFO)  # an actor logs only warnings otherwise
        cores = this_node.cores_for_a_reader(settings.readers_per_node)
        models = this_node.models(model, threads=cores)
        quiet = timedelta(minutes=settings.quiet_minutes)
        self.store = store_for(settings)
        self.serves = MemoryService(
            self.credential, self.store, indexes_for(settings), models, quiet, cores, remote.reader
        )

    async def work(self) -> None:
        await self.serves.run()

    async def readers_wanted(self, wait: float) -> int:
        return await self.serves.readers.readers_wanted(wait)

    async def look_for_upkeep(self) -> None:
        self.serves.upkeep.nudge()
