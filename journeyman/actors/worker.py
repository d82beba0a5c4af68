"""The actor that runs one worker's loop."""

from collections.abc import Sequence

from journeyman.actors import remote
from journeyman.actors.shell import Shell, StartOptions
from journeyman.inference.examples import Examples
from journeyman.org.auth.credentials import Bearer
from journeyman.work.worker.loop import WorkerLoop


class _Classifiers:
    """The memory actor's. It is sent examples only if it lacks them, since they are far larger than a message."""

    def __init__(self) -> None:
        self._memory = remote.memory()

    async def classify(self, worker: Bearer, examples: Examples, sentences: Sequence[str]) -> list[dict[str, float]]:
        rows = await self._memory.classify_again(worker, examples.digest, sentences)
        return await self._memory.classify(worker, examples, sentences) if rows is None else rows


class WorkerActor(Shell):
    def __init__(self, options: StartOptions) -> None:
        super().__init__(options)
        self._loop = WorkerLoop(self.credential, self.gate.workers, _Classifiers(), self.chat(self.gate.workers))

    async def work(self) -> None:
        await self._loop.run(self.options.idle_seconds)

    async def give_way(self) -> None:
        self._loop.give_way()
