"""The spaces, places and clients that a text names outright. A common word that is also a name doesn't count."""

import re
from collections.abc import Iterable
from functools import cached_property

from journeyman.graph.records.org import Place
from journeyman.graph.records.spaces import Space
from journeyman.memory.sessions.reach import AppReach
from journeyman.org.access.client_names import places_named
from journeyman.policy.seeing import Audience

_CUE = r"(?:repo|repository|project|team|space|folder|channel)"


class Mentions:
    def __init__(self, reach: AppReach) -> None:
        self._reach = reach

    def spaces(self, text: str) -> list[Space]:
        return [space for space, pattern in self._spaces if pattern.search(text)]

    def places(self, text: str) -> list[Place]:
        return [place for place, pattern in self._places if pattern.search(text)]

    def clients(self, text: str) -> set[str]:
        named = {place.client for place in places_named(self._reach.tx, Audience((self._reach.reader,)), text)}
        return set(filter(None, named | {self._reach.facts(space).client for space in self.spaces(text)}))

    @cached_property
    def _spaces(self) -> list[tuple[Space, re.Pattern[str]]]:
        found = self._reach.workplaces()
        ways = {space.id: [re.escape(space.id), *_ways_to_name(space.name)] for space in found}
        for sign in self._reach.signs_of(list(ways)):
            if sign.kind == "jira":
                ways[sign.space].append(rf"{re.escape(sign.value)}-\d+")
            elif sign.kind == "remote":
                ways[sign.space].append(rf"(?i:{re.escape('/'.join(sign.value.split('/')[-2:]))})")
            elif sign.kind in ("drive", "chat-project"):
                ways[sign.space] += _ways_to_name(sign.value)
        return [(space, _any_of(ways[space.id])) for space in found]

    @cached_property
    def _places(self) -> list[tuple[Place, re.Pattern[str]]]:
        held = self._reach.tx.get_many(Place, self._reach.reader.places).values()
        return [
            (
                place,
                _any_of(
                    [*_ways_to_name(place.name), rf"(?i:for|in|on) {re.escape(place.name[0].upper() + place.name[1:])}"]
                ),
            )
            for place in held
            if place.kind in ("team", "project")
        ]


def _ways_to_name(name: str) -> list[str]:
    word = re.sub(r"\\[ -]|_", "[ _-]", re.escape(name))
    unusual = [rf"(?i:{word.replace('[ _-]', '[_-]')})"] * bool(re.search(r"\w[_-]\w|\d", name))
    return [rf"(?i:{_CUE} {word}|{word} {_CUE}|`{word}`)", *unusual]


def _any_of(ways: Iterable[str]) -> re.Pattern[str]:
    return re.compile(rf"(?<![\w-])(?:{'|'.join(ways)})(?![\w-])")
