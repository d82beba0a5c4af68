"""The messages around a message. They are looked up for each search, so nothing is stored that could leak or age."""

from collections.abc import Collection
from functools import cache
from itertools import pairwise

from journeyman.graph.records.memory import Source
from journeyman.graph.store import Transaction
from journeyman.org.access import materials
from journeyman.policy.seeing import Audience, Material

REACH = 2
FURTHEST = 512
EARLIER, LATER = -1, 1


class Neighbourhood:
    """The sources that one audience was admitted to, and their order, as if their threads held no others."""

    def __init__(self, tx: Transaction, audience: Audience) -> None:
        self._tx = tx
        self._admits = cache(audience.admits)  # most of a thread's messages have the same facts
        self._next: dict[tuple[str, int], str] = {}
        self.sources: dict[str, Source] = {}
        self.facts: dict[str, Material] = {}

    def admit(self, sources: Collection[Source]) -> None:
        # A source without passages is waiting for the extractor, or has failed.
        if new := {each.id: each for each in sources if each.passages and each.id not in self.facts}:
            self.facts |= materials.of_sources(self._tx, new.values())
            self.sources |= {id: each for id, each in new.items() if self._admits(self.facts[id])}

    def surround(self, ids: Collection[str]) -> None:
        """Admits the nearest messages on each side of these, looking past any that the audience may not see."""
        sides, limit = [(id, side) for id in ids for side in (EARLIER, LATER)], REACH
        while sides and limit <= FURTHEST:
            rows = self._beside(sides, EARLIER, limit) | self._beside(sides, LATER, limit)
            self.admit([source for row in rows.values() for source in row])
            sides = []
            for (id, side), row in rows.items():
                seen = [source.id for source in row if source.id in self.sources][:REACH]
                for near, far in pairwise([id, *seen]):
                    self._next[near, side], self._next[far, -side] = far, near
                if len(seen) < REACH and len(row) == limit:
                    sides.append((id, side))
            limit *= 4

    def around(self, id: str) -> dict[int, str]:
        """The neighbours met so far, by how many turns later they came."""
        found = {}
        for side in (EARLIER, LATER):
            last = id
            for distance in range(1, REACH + 1):
                if (last, side) not in self._next:
                    break
                found[side * distance] = last = self._next[last, side]
        return found

    def _beside(self, sides: list[tuple[str, int]], side: int, limit: int) -> dict[tuple[str, int], list[Source]]:
        wanted = [each for each in sides if each[1] == side]
        spans = [self.sources[id].later if side == LATER else self.sources[id].earlier for id, _ in wanted]
        found = self._tx.find_each(Source, "turn" if side == LATER else "-turn", spans, limit)
        return dict(zip(wanted, found, strict=True))
