"""Where one item belongs, by its strongest evidence."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from journeyman.graph.records.sessions import Run, Wait
from journeyman.graph.records.spaces import Space
from journeyman.memory.sessions.mentions import Mentions
from journeyman.memory.sessions.reach import AppReach
from journeyman.org.spaces import spaces

_PARTICULARS = re.compile(r"\d{3}|[A-Za-z]\d|[/@\\`]")


class Route(NamedTuple):
    spaces: list[Space]
    clients: tuple[str, ...] = ()
    """Whose material it may hold, where its space doesn't say."""
    waits: Wait | None = None
    waits_for: str | None = None


class Router:
    def __init__(self, reach: AppReach, run: Run) -> None:
        self._reach, self._run, self._mentions = reach, run, Mentions(reach)

    def to_own_memory(self, text: str) -> Route:
        """Route an item to its person's memory. One with particulars stays behind the run's wall."""
        clients = [*sorted(self._mentions.clients(text)), *self._run.clients * bool(_PARTICULARS.search(text))]
        return Route([self._reach.own("own")], tuple(dict.fromkeys(clients)))

    def route(self, text: str, tags: Sequence[Space]) -> Route:
        reach = self._reach
        meant = list({space.id: space for space in tags or self._named(text)}.values())
        owners = {space.id: reach.facts(space).client for space in meant}
        met = [*self._run.clients, *filter(None, owners.values()), *sorted(self._mentions.clients(text))]
        client = next(iter(met), None)
        fitting = [space for space in meant if owners[space.id] == client and len(set(met)) <= 1]
        open_to_it = [space for space in fitting if reach.may_write(space) and space.answer in (None, "private")]
        if open_to_it:
            # One that the person keeps to themselves, or to a few, must not be widened by another.
            return Route([space for space in open_to_it if space.private][:1] or open_to_it)
        first = next(iter(fitting or meant), None)
        return Route(
            [reach.own("pool")], tuple(dict.fromkeys(met)), _why(first, bool(fitting)), first.id if first else None
        )

    def _named(self, text: str) -> list[Space]:
        reach, named = self._reach, self._mentions.spaces(text)
        writable = [place for place in self._mentions.places(text) if place.id in reach.places_to_write]
        return named or [spaces.notes_of(reach.tx, reach.caller.id, place) for place in writable]


def _why(meant: Space | None, fits: bool) -> Wait:
    if meant is None:
        return "no-space"
    return "client-wall" if not fits else "unlinked" if meant.person else "read-only"
