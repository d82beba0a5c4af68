"""What a worker draws on while it works out one message."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from journeyman.inference.examples import Examples
from journeyman.org.auth.actor_credential import ActorCredential
from journeyman.retry import retry_until_available
from journeyman.work.ability import every_ability
from journeyman.work.messages import Brief, Surroundings
from journeyman.work.worker.recognising import Classifying, Sentence

if TYPE_CHECKING:
    from journeyman.work.gate.interfaces.workers import WorkerGate


class MessageReading:
    def __init__(
        self,
        credential: ActorCredential,
        gate: "WorkerGate",
        models: Classifying,
        brief: Brief,
        sentences: Sequence[Sentence],
    ) -> None:
        self.brief = brief
        self.requests: Sequence[str] = [each.text for each in sentences if each.sure and each.label in every_ability()]
        self._credential = credential
        self._gate = gate
        self._models = models
        self._surroundings: Surroundings | None = None

    async def surroundings(self) -> Surroundings:
        self._surroundings = self._surroundings or await retry_until_available(
            lambda: self._gate.surroundings(self._credential.bearer, self.brief.lease)
        )
        return self._surroundings

    async def classify(self, examples: Examples, sentences: Sequence[str]) -> list[dict[str, float]]:
        if not sentences:
            return []
        return await retry_until_available(lambda: self._models.classify(self._credential.bearer, examples, sentences))
