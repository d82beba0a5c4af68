"""Tells whether a record is replaced, confirmed or approved, going only by what one audience may see."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass

from journeyman.graph.records.knowledge import APPROVES, MAY_REPLACE, REPEATS, REPLACES, Record
from journeyman.graph.records.memory import Source
from journeyman.graph.records.org import Person, Place
from journeyman.graph.store import Direction, Transaction
from journeyman.language.messages import say
from journeyman.memory.knowledge import confirmations
from journeyman.org.access import materials
from journeyman.policy.seeing import Audience, Material

PROPOSED_AT = 3


@dataclass(frozen=True)
class Standing:
    """A record, with what replaces it, confirms it and approves it."""

    record: Record
    replaced_by: Record | None
    """The newest that replaces it."""
    replaces: Record | None
    """The one just before it."""
    doubted_by: Record | None
    """The newest that may change it."""
    confirmed_by: frozenset[str]
    approved_in: frozenset[str]
    basis: frozenset[str]
    """Every source that any of this rests on."""

    @property
    def proposed(self) -> bool:
        return len(self.confirmed_by) >= PROPOSED_AT and not self.replaced_by


class Knowledge:
    """Reads records and the links between them, leaving out any whose sources `admits` turns down."""

    def __init__(self, tx: Transaction, admits: Callable[[Source, Material], bool]) -> None:
        self._tx = tx
        self._admits = admits
        self._seen: dict[str, tuple[Source, Material] | None] = {}

    @classmethod
    def of(cls, tx: Transaction, audience: Audience) -> "Knowledge":
        return cls(tx, lambda _, material: audience.admits(material))

    def sources(self, ids: Iterable[str]) -> dict[str, tuple[Source, Material]]:
        """Return those of the sources that the audience may see."""
        ids = set(ids)
        if new := ids - self._seen.keys():
            found = self._tx.get_many(Source, new)
            facts = materials.of_sources(self._tx, found.values())
            self._seen |= dict.fromkeys(new) | {
                id: (s, facts[id]) for id, s in found.items() if self._admits(s, facts[id])
            }
        return {id: seen for id in ids if (seen := self._seen[id])}

    def sees(self, ids: Iterable[str]) -> bool:
        ids = set(ids)
        return bool(ids) and len(self.sources(ids)) == len(ids)

    def visible(self, records: Iterable[Record]) -> list[Record]:
        records = list(records)
        self.sources(id for record in records for id in record.basis)
        return [record for record in records if self.sees(record.basis)]

    def client_of(self, record: Record) -> str | None:
        return self.sources([record.source])[record.source][1].client

    def clients(self, sources: Iterable[str]) -> set[str]:
        return {id for _, material in self.sources(sources).values() for id in material.clients | material.may_hold}

    def client_name(self, sources: Iterable[str]) -> str | None:
        return (
            " and ".join(sorted(each.name for each in self._tx.get_many(Place, self.clients(sources)).values())) or None
        )

    def standing(self, record: Record) -> Standing:
        newer, older = self.linked(record, REPLACES, "in"), self.linked(record, REPLACES, "out")
        repeats = self.linked(record, REPEATS, "in")
        agreeing = self.sources(link.start for link in self._tx.neighbours([record.id], REPEATS, "in"))
        authors = {each.author for each in repeats} | {source.author for source, _ in agreeing.values()}
        people = {*self._tx.get_many(Person, authors), *confirmations.confirmers(self._tx, [record.id])}
        replaced_by, replaces = (max(each, key=lambda other: other.time, default=None) for each in (newer, older))
        doubts = [] if replaced_by else self.linked(record, MAY_REPLACE, "in")
        doubted_by = max(doubts, key=lambda other: other.time, default=None)
        related = [record, *repeats, *filter(None, [replaced_by, replaces, doubted_by])]
        return Standing(
            record=record,
            replaced_by=replaced_by,
            replaces=replaces,
            doubted_by=doubted_by,
            confirmed_by=frozenset(people - {record.author}),
            approved_in=frozenset(link.start for link in self._tx.neighbours([record.id], APPROVES, "in")),
            basis=frozenset({*agreeing, *(id for each in related for id in each.basis)}),
        )

    def in_force(self, record: Record) -> Standing:
        """Return the record that now stands in this one's place. Of two that say the same, that is the earlier."""
        standing = self.standing(record)
        while standing.replaced_by:
            standing = self.standing(standing.replaced_by)
        originals = map(self.standing, sorted(self.linked(standing.record, REPEATS, "out"), key=lambda each: each.time))
        return next((each for each in originals if not each.replaced_by and not standing.approved_in), standing)

    def linked(self, record: Record, kind: str, direction: Direction) -> list[Record]:
        """Return the visible linked records of the same client. A wall may have gone up since the link was made."""
        ends = (
            link.end if direction == "out" else link.start for link in self._tx.neighbours([record.id], kind, direction)
        )
        others = self.visible(self._tx.get_many(Record, ends).values())
        return [other for other in others if self.client_of(other) == self.client_of(record)]


def backing(standing: Standing) -> list[str]:
    people = len(standing.confirmed_by)
    confirmed = [say("confirmed_by_one" if people == 1 else "confirmed_by_many", count=people)] * bool(people)
    return confirmed + [say("approved")] * bool(standing.approved_in)
