"""Shares the places for awake workers fairly among those that have work."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from journeyman.runtime.wanted_actors import WantedActor

TURN = 5.0
"""How long a busy worker keeps its place while others wait. Waking one takes about a second."""
PATIENCE = 1.0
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
        self._awake = {post: self._awake.get(post) or _Place(now) for post in awake}
        self._queue = {post: since for post, since in self._queue.items() if post in busy}
        for post in wanted:
            if post not in self._awake:
                self._queue.setdefault(post, now)
        wake = list(self._queue)[: max(self._places - len(awake), 0)]
        for post in wake:
            del self._queue[post]
        end = [post for post in awake if post not in busy][: len(self._queue)]
        give_way = self._to_give_way(
            now, busy, sum(now - since >= PATIENCE for since in self._queue.values()) - len(end)
        )
        self._awake |= {post: _Place(now) for post in wake}
        return WakePlan(wake, end, give_way)

    def _to_give_way(self, now: float, busy: set[WantedActor], short: int) -> list[WantedActor]:
        """Choose workers to give way. One that was asked a turn ago is in a long request, so another is asked too."""
        short -= sum(place.asked is not None and now - place.asked < TURN for place in self._awake.values())
        had_a_turn = [
            post
            for post, place in self._awake.items()
            if post in busy and place.asked is None and now - place.since >= TURN
        ]
        chosen = sorted(had_a_turn, key=lambda post: self._awake[post].since)[: max(short, 0)]
        for post in chosen:
            self._awake[post].asked = now
        return chosen
