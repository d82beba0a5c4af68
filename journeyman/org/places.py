"""Places and their members."""

from collections.abc import Iterable
from typing import Self

from journeyman.graph.ids import name_key
from journeyman.graph.records.org import EVERYONE, MEMBER_OF, Person, Place, Role
from journeyman.graph.records.values import Value
from journeyman.graph.records.workers import Worker
from journeyman.graph.store import Link, Transaction
from journeyman.org.access.readers import as_reader, reader_for
from journeyman.org.audit import audit
from journeyman.org.people import assignments, directory
from journeyman.outcomes import Refused
from journeyman.policy.authority import Caller, is_admin_in_person, is_admin_or
from journeyman.policy.seeing import Reader
from journeyman.policy.verdict import enforce


class Member(Value):
    id: str
    email: str
    name: str
    role: str
    worker: bool

    @classmethod
    def of(cls, holder: Person | Worker, role: str) -> Self:
        return cls(id=holder.id, email=holder.email, name=holder.name, role=role, worker=isinstance(holder, Worker))


class PlaceView(Value):
    id: str
    name: str
    kind: str
    client: str | None
    members: list[Member]


def lookup(tx: Transaction, name: str) -> Place | None:
    """Find a place by name. An admin's comes before one that someone made without knowing of it."""
    return min(called(tx, name), key=lambda place: place.made_by is not None, default=None)


def formerly(tx: Transaction, name: str) -> Place | None:
    return next((each for each in tx.find(Place) if name_key(name) in map(name_key, each.former_names)), None)


def called(tx: Transaction, name: str) -> list[Place]:
    by_id = tx.get(Place, name)
    return [by_id] if by_id else tx.find(Place, key=name_key(name))


def known_as(tx: Transaction, caller: Caller, name: str) -> list[Place]:
    return known_among(tx, caller, called(tx, name))


def known_among(tx: Transaction, caller: Caller, places: Iterable[Place]) -> list[Place]:
    reader = reader_for(tx, caller)
    return [place for place in places if caller.admin or knows_of(reader, place)]


def named(tx: Transaction, caller: Caller, name: str) -> Place:
    """Find a place that the caller knows of. One behind a wall is refused like one that doesn't exist."""
    place = one_of(known_as(tx, caller, name), name)
    if place is None:
        raise Refused("unknown-place", f"You know of no place named {name!r}.", "See `journeyman place list`.")
    return place


def one_of(namesakes: list[Place], name: str) -> Place | None:
    if len(namesakes) > 1:
        ids = ", ".join(f"{place.id} ({place.kind})" for place in namesakes)
        raise Refused("ambiguous-place", f"Several places are named {name!r}.", f"Use one of their IDs: {ids}.")
    return next(iter(namesakes), None)


def within_reach(tx: Transaction, caller: Caller, names: Iterable[str] | None) -> tuple[str, ...] | None:
    """Return the IDs of the places to narrow an agent or bot to, refusing any beyond the caller's reach."""
    if names is None:
        return None
    chosen, reach = [named(tx, caller, name) for name in names], reader_for(tx, caller).places
    if beyond := [place.name for place in chosen if place.id not in reach]:
        raise Refused("beyond-reach", f"You don't reach {', '.join(beyond)}.", "Name only places of your own.")
    return tuple(sorted({place.id for place in chosen}))


def names_of(tx: Transaction, caller: Caller, ids: Iterable[str] | None) -> list[str] | None:
    if ids is None:
        return None
    return sorted(place.name for place in known_among(tx, caller, tx.get_many(Place, ids).values()))


def client_named(tx: Transaction, caller: Caller, name: str) -> Place:
    place = named(tx, caller, name)
    if place.kind != "client":
        raise Refused("not-a-client", f"{place.name} is a {place.kind}.", "Name a client.")
    return place


def knows_of(reader: Reader, place: Place) -> bool:
    return place.client is None or place.client in reader.clients


def joined_by(tx: Transaction, *members: str) -> dict[str, Place]:
    """Return the places that these members are in, by ID, without those that they reach through a team."""
    return tx.get_many(Place, (link.end for link in tx.neighbours(members, MEMBER_OF)))


def holding(tx: Transaction, places: Iterable[str], *roles: Role) -> set[str]:
    return {link.start for link in tx.neighbours(places, MEMBER_OF, "in") if link.role in roles}


def holds(tx: Transaction, member: str, place: str, *roles: Role) -> bool:
    return any(link.end == place and link.role in roles for link in tx.neighbours([member], MEMBER_OF))


def leads_of(tx: Transaction, places: Iterable[str]) -> set[str]:
    """Return the leads of these places. The org's own leads are its admins."""
    places = set(places)
    admins = {person.id for person in tx.find(Person, admin=True)} if EVERYONE in places else set()
    return tx.in_role(places, MEMBER_OF, "lead") | admins  # a place may have a great many workers


def leads_for_client(tx: Transaction, client: str) -> set[str]:
    return leads_of(tx, (place.id for place in tx.find(Place, client=client)))


def known(tx: Transaction, caller: Caller) -> list[Place]:
    return known_among(tx, caller, tx.find(Place, order="key"))


def listing(tx: Transaction, caller: Caller) -> list[PlaceView]:
    return [view(tx, place) for place in known(tx, caller)]


def add_member(tx: Transaction, caller: Caller, place_name: str, email: str, role: Role) -> PlaceView:
    place = named(tx, caller, place_name)
    enforce(is_admin_or(caller, leads_of(tx, [place.id]), f"a lead of {place.name}"))
    with assignments.watched(tx, caller):
        join(tx, caller, place, directory.colleague(tx, email), role)
    return view(tx, place)


def join(tx: Transaction, caller: Caller, place: Place, member: Person | Worker, role: Role) -> bool:
    """Add a member to a place, and return whether anything changed."""
    link = Link(member.id, MEMBER_OF, place.id, role)
    if link in tx.neighbours([member.id], MEMBER_OF) or (place.id == EVERYONE and isinstance(member, Person)):
        return False
    if isinstance(member, Worker):
        enforce(is_admin_in_person(caller))
        if member.state == "retired":
            raise Refused("retired", f"{member.name} is retired, and can join no place.", "Add another worker.")
        if role == "lead":
            raise Refused("no-authority", "A worker can't lead a place.", "Add it as a member.")
    tx.link([link])
    # Scripts may staff places, so the log tells which token did.
    token = {} if caller.in_person else {"token": caller.credential}
    audit.record(tx, caller.id, "member.add", place.id, member=member.id, role=role, **token)
    return True


def remove_member(tx: Transaction, caller: Caller, place_name: str, email: str) -> PlaceView:
    place = named(tx, caller, place_name)
    enforce(is_admin_or(caller, leads_of(tx, [place.id]), f"a lead of {place.name}"))
    member = directory.colleague(tx, email)
    link = next((link for link in tx.neighbours([member.id], MEMBER_OF) if link.end == place.id), None)
    if link:
        tx.unlink([link])
        audit.record(tx, caller.id, "member.remove", place.id, member=member.id)
    if place.id in as_reader(tx, member).places:
        way = "the org" if place.id == EVERYONE else "a team"
        remedy = "Use `journeyman person leave`." if place.id == EVERYONE else "Remove them from that team first."
        raise Refused("inherited", f"{member.email} would still be in {place.name} as a member of {way}.", remedy)
    return view(tx, place)


def view(tx: Transaction, place: Place) -> PlaceView:
    roles = {link.start: link.role for link in tx.neighbours([place.id], MEMBER_OF, "in")}
    in_service = (each for each in tx.get_many(Worker, roles).values() if each.state != "retired")
    holders: list[Person | Worker] = [*tx.get_many(Person, roles).values(), *in_service]
    members = [Member.of(each, roles[each.id]) for each in sorted(holders, key=lambda each: each.email)]
    client = tx.need(Place, place.client).name if place.client else None
    return PlaceView(id=place.id, name=place.name, kind=place.kind, client=client, members=members)
