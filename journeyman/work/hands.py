"""A worker's side of using an ability. A refusal becomes words for the asker."""

from collections.abc import Awaitable, Callable
from typing import TYPE_CHECKING

from journeyman.graph.records.conversations import Call, Room
from journeyman.org.keycard import Keycard
from journeyman.outcomes import Refused
from journeyman.patience import patiently
from journeyman.work.ability import Said
from journeyman.work.requests import Brief

if TYPE_CHECKING:
    from journeyman.work.gate import Gate

NOT_THE_ASKERS_CONCERN = ("stale-lease", "credential", "kill-switch")


class PutAside(Exception):
    """The request waits for another worker or for a person, and will be claimed again."""


class Hands:
    def __init__(self, card: Keycard, gate: "Gate") -> None:
        self._card = card
        self._gate = gate

    async def use(
        self, brief: Brief, room: Room, call: Call, by_model: bool = False, client: str | None = None
    ) -> Said | None:
        return await _worded(lambda: self._gate.use(self._card.bearer, brief.lease, room, call, by_model, client))

    async def use_for_model(self, brief: Brief, call: Call) -> Said | None:
        """A refusal is raised, for the model to read."""
        return await _outcome(lambda: self._gate.use(self._card.bearer, brief.lease, "everyone", call, True))

    async def call_tool(self, brief: Brief, call: Call) -> Said | None:
        return await _outcome(lambda: self._gate.call_tool(self._card.bearer, brief.lease, call))

    async def follow_up(self, brief: Brief) -> Said | None:
        return await _worded(lambda: self._gate.follow_up(self._card.bearer, brief.lease))


async def _worded(attempt: Callable[[], Awaitable[Said | None]]) -> Said | None:
    try:
        return await _outcome(attempt)
    except Refused as refusal:
        if refusal.rule in NOT_THE_ASKERS_CONCERN:
            raise
        return Said(text=refusal.without_commands, private=True)


async def _outcome(attempt: Callable[[], Awaitable[Said | None]]) -> Said | None:
    said = await patiently(attempt)
    if said and said.pending:
        raise PutAside
    return said
