"""Shares the places for awake workers fairly among those that have work."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from journeyman.runtime.wanted_actors import WantedActor

TURN = 5.0
"""How long a busy worker keeps its place while others wait. Waking one takes about a second."""
WAIT_BEFORE_ASKING = 1.0
"""How long a worker waits for a place to come free by itself."""


class WakePlan(NamedTuple):
    wake: list[WantedActor]
    end: list[WantedActor]
    """They have nothing to do."""
    give_way: list[WantedActor]
    """They are to finish the request in hand, and queue again."""


@dataclass
class _Place:
    since: float
    asked: float | None = None


class WakeScheduler:
    def __init__(self, places: int) -> None:
        self._places = places
        self._awake: dict[WantedActor, _Place] = {}
        self._queue: dict[WantedActor, float] = {}

    @property
    def waiting(self) -> int:
        return len(self._queue)

    def plan(self, now: float, wanted: Sequence[WantedActor], awake: Sequence[WantedActor]) -> WakePlan:
        busy = set(wanted)
        self._awake = {actor: self._awake.get(actor) or _Place(now) for actor in awake}
        self._queue = {actor: since for actor, since in self._queue.items() if actor in busy}
        for actor in wanted:
            if actor not in self._awake:
                self._queue.setdefault(actor, now)
        wake = list(self._queue)[: max(self._places - len(awake), 0)]
        for actor in wake:
            del self._queue[actor]
        end = [actor for actor in awake if actor not in busy][: len(self._queue)]
        give_way = self._to_give_way(
            now, busy, sum(now - since >= WAIT_BEFORE_ASKING for since in self._queue.values()) - len(end)
        )
        self._awake |= {actor: _Place(now) for actor in wake}
        return WakePlan(wake, end, give_way)

    def _to_give_way(self, now: float, busy: set[WantedActor], short: int) -> list[WantedActor]:
        """Choose workers to give way. One that was asked a turn ago is in a long request, so another is asked too."""
        short -= sum(place.asked is not None and now - place.asked < TURN for place in self._awake.values())
        had_a_turn = [
            actor
            for actor, place in self._awake.items()
            if actor in busy and place.asked is None and now - place.since >= TURN
        ]
        chosen = sorted(had_a_turn, key=lambda actor: self._awake[actor].since)[: max(short, 0)]
        for actor in chosen:
            self._awake[actor].asked = now
        return chosen
