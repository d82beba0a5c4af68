"""The actor that runs one worker's loop."""

from journeyman.actors import remote
from journeyman.actors.shell import Shell, StartOptions
from journeyman.work.worker.loop import WorkerLoop


class WorkerActor(Shell):
    def __init__(self, orders: StartOptions) -> None:
        super().__init__(orders)
        self._desk = WorkerLoop(self.card, self.gate.workers, remote.memory(), self.chat(self.gate.workers))

    async def work(self) -> None:
        await self._desk.run(self.orders.idle_seconds)

    async def give_way(self) -> None:
        self._desk.give_way()
