"""The spaces of one person, as their app may use them."""

import secrets
from functools import cached_property
from typing import Literal

from journeyman.graph.ids import name_key, slug, stable_id
from journeyman.graph.records.org import EVERYONE, MEMBER_OF, ORG, Org, Person
from journeyman.graph.records.spaces import READS, OwnKind, Sign, Space
from journeyman.graph.store import Link, OneOf, Transaction
from journeyman.org.access import materials
from journeyman.org.access.readers import reach_from, reader_for
from journeyman.policy.authority import Caller, counts_as_a_person
from journeyman.policy.seeing import Material, all_may_see
from journeyman.policy.verdict import enforce

OWN_NAMES: dict[OwnKind, str] = {"own": "Own memory", "pool": "Work pool", "journal": "Checkpoints"}


class AppReach:
    def __init__(self, tx: Transaction, caller: Caller) -> None:
        enforce(counts_as_a_person(caller))
        self.tx, self.caller = tx, caller
        self.person = tx.need(Person, caller.person or "")
        self.reader = reader_for(tx, caller)

    @classmethod
    def of_person(cls, tx: Transaction, person: str) -> "AppReach":
        """Return a person's reach without their credential, for what follows from another's act or from a timer."""
        return cls(tx, Caller("person", person, "", person=person))

    @cached_property
    def places_to_write(self) -> frozenset[str]:
        held = [link.end for link in self.tx.neighbours([self.person.id], MEMBER_OF) if link.role != "viewer"]
        return (reach_from(self.tx, held)[0] | {EVERYONE}) & self.reader.places

    def facts(self, space: Space) -> Material:
        return materials.of_spaces(self.tx, [space.id])[space.id]

    def knows(self, space: Space) -> bool:
        if space.person:
            return space.person == self.person.id and space.client in (None, *self.reader.clients)
        return space.is_listed and all_may_see([self.reader], self.facts(space))

    def may_write(self, space: Space) -> bool:
        facts = self.facts(space)
        by_role = space.private or bool(facts.places & self.places_to_write)
        return self.knows(space) and by_role

    def space(self, id: str) -> Space | None:
        space = self.tx.get(Space, id)
        return space if space and self.knows(space) else None

    def workplaces(self) -> list[Space]:
        seen = self.tx.get_many(Space, materials.spaces_seen_by(self.tx, self.reader)).values()
        return sorted(
            (each for each in seen if each.kind not in ("thread", *OWN_NAMES) and not each.merged_into),
            key=lambda each: (each.key, each.id),
        )

    def signs_of(self, spaces: list[str]) -> list[Sign]:
        return [sign for sign in self.tx.find(Sign, space=OneOf(spaces)) if sign.person in (None, self.person.id)]

    def as_audited(self, space: Space) -> str:
        """Return a space's name for the audit log, which admins read. An own folder's ID would give its name away."""
        return space.person or space.id

    def own_id(self, kind: OwnKind) -> str:
        return stable_id("sp", kind, self.person.id)

    def own(self, kind: OwnKind) -> Space:
        return self.tx.get(Space, self.own_id(kind)) or self._create(self.own_id(kind), kind, OWN_NAMES[kind])

    def new_space(self, kind: Literal["folder", "repo"], name: str, **more: object) -> Space:
        taken = {space.key for space in self.tx.find(Space, person=self.person.id)}
        free = next(each for n in range(1, len(taken) + 2) if name_key(each := name + f"_{n}" * (n > 1)) not in taken)
        return self._create(f"sp_{slug(name) or kind}_{secrets.token_hex(4)}", kind, free, **more)

    def _create(self, id: str, kind: Literal["folder", "repo", OwnKind], name: str, **more: object) -> Space:
        address = f"space:{kind}:{self.tx.need(Org, ORG).domain}/{id}"
        blank = Space(id=id, kind=kind, address=address, name=name, key=name_key(name))
        space = self.tx.put(blank.but(side="person", person=self.person.id, private=True, **more))
        if kind != "journal":  # a search would find each note twice
            self.tx.link([Link(self.person.id, READS, id)])
        return space
