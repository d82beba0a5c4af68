"""What one transaction has read. Rules read the same few records again and again, and each read is a round trip."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping
from typing import Any

from journeyman.graph.store import Direction, Link

LONGEST_KEPT = 50
"""Of selections. Longer ones are pages, and a backup reads all of them in one transaction."""
MOST_LINK_ENDS = 5000
"""For one type and direction. A backup reads the links of every record."""


class ReadCache:
    def __init__(self) -> None:
        self.nodes: defaultdict[str, dict[str, Any]] = defaultdict(dict)
        """By kind and ID. None is a record that isn't there."""
        self.selections: defaultdict[str, dict[str, list[str]]] = defaultdict(dict)
        """By kind and query: IDs, all of which are in `nodes`."""
        self.links: defaultdict[tuple[str, Direction], dict[str, list[Link]]] = defaultdict(dict)
        self._saved: dict[str, tuple[str, int]] = {}

    def versions(self, ids: Collection[str]) -> dict[str, tuple[str, int]]:
        """Return the kind and version of the records that are known to be stored."""
        read = {id: (kind, node.version) for kind, nodes in self.nodes.items() for id in ids if (node := nodes.get(id))}
        return read | {id: self._saved[id] for id in ids if id in self._saved}

    def links_at_hand(self, type: str, direction: Direction) -> dict[str, list[Link]]:
        known = self.links[type, direction]
        if len(known) > MOST_LINK_ENDS:
            known.clear()
        return known

    def saved(self, kind: str, versions: Mapping[str, int]) -> None:
        self.selections.pop(kind, None)
        for id, version in versions.items():
            self.nodes[kind].pop(id, None)
            self._saved[id] = (kind, version)

    def deleted(self, ids: Collection[str]) -> None:
        self.selections.clear()
        self.links.clear()
        for known in (*self.nodes.values(), self._saved):
            for id in ids:
                known.pop(id, None)

    def relinked(self, links: Iterable[Link]) -> None:
        for link in links:
            self.links[link.type, "out"].pop(link.start, None)
            self.links[link.type, "in"].pop(link.end, None)
