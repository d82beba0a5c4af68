"""The actor that runs one worker's loop."""

from journeyman.actors import remote
from journeyman.actors.shell import Shell, StartOptions
from journeyman.work.worker.loop import WorkerLoop


class WorkerActor(Shell):
    def __init__(self, options: StartOptions) -> None:
        super().__init__(options)
        self._loop = WorkerLoop(self.credential, self.gate.workers, remote.memory(), self.chat(self.gate.workers))

    async def work(self) -> None:
        await self._loop.run(self.options.idle_seconds)

    async def give_way(self) -> None:
        self._loop.give_way()
