from journeyman.actors import remote
from journeyman.actors.shell import Orders, Shell
from journeyman.work.desk import Desk


class WorkerActor(Shell):
    def __init__(self, orders: Orders) -> None:
        super().__init__(orders)
        self._desk = Desk(self.card, self.gate.workers, remote.library(), self.chat(self.gate.workers))

    async def work(self) -> None:
        await self._desk.run(self.orders.idle_seconds)

    async def give_way(self) -> None:
        self._desk.give_way()
