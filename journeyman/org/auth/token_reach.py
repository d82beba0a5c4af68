"""Keeps a token from widening its holder's reach, by comparing that reach before and after each of its writes."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import get_args

from journeyman.graph.records.audit import AuditEntry
from journeyman.graph.records.org import MEMBER_OF, Group, Person, Place, Role
from journeyman.graph.records.spaces import READS, Space
from journeyman.graph.store import Transaction
from journeyman.org.access import materials
from journeyman.org.access.readers import as_reader
from journeyman.org.people import directory
from journeyman.org.spaces import spaces
from journeyman.outcomes import Refused
from journeyman.policy.authority import Caller

_ROLES: tuple[str, ...] = get_args(Role)
"""Each can do all that those before it can."""


@contextmanager
def unwidened(tx: Transaction, caller: Caller) -> Iterator[None]:
    """Refuse, and so undo, a write after which the token's holder reaches more of what was there before."""
    holder = _holder(tx, caller)
    if holder is None:
        yield
        return
    before, existing = _reach(tx, holder), _places_and_spaces(tx)
    yield
    if gained := _reach(tx, holder) - before:
        made = _places_and_spaces(tx) - existing
        if any(how == "client" or what not in made for how, what in gained):
            email = tx.need(Person, holder).email
            message = f"This would let {email} see or do more, and a token can't widen its own holder's reach."
            raise Refused("in-person", message, "Make that change with a sign-in, and then send the rest again.")


def _holder(tx: Transaction, caller: Caller) -> str | None:
    """Return the person who holds the caller's token. The directory's is held by the admin who issued and saw it."""
    if caller.kind == "scim":
        return next((each.actor for each in tx.find(AuditEntry, target=caller.credential, act="scim.issue")), None)
    return caller.id if caller.kind == "person" and not caller.in_person else None


def _reach(tx: Transaction, person: str) -> set[tuple[str, str]]:
    """Return all that a person reaches, apart from their own spaces, which their apps make as they go."""
    reader = as_reader(tx, tx.need(Person, person))
    readable = {*materials.spaces_seen_by(tx, reader), *(link.end for link in tx.neighbours([person], READS))}
    seats = tx.neighbours([person], MEMBER_OF)
    groups = (each for each in tx.find(Group) if reader.addresses.intersection(directory.expand(tx, each.members)))
    return {
        *(("place", id) for id in reader.places),
        *(("client", id) for id in reader.clients),
        *((role, seat.end) for seat in seats for role in _ROLES[1 : _ROLES.index(seat.role) + 1]),
        *(("space", id) for id in readable - {own.id for own in tx.find(Space, person=person)}),
        *(("address", address) for address in (*reader.addresses, *(group.email for group in groups))),
    }


def _places_and_spaces(tx: Transaction) -> set[str]:
    return {*(place.id for place in tx.find(Place)), *(space.id for space in spaces.listed(tx))}
