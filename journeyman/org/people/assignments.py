"""Assigning people to clients: which credentials may, and telling the leads."""

from collections.abc import Iterator
from contextlib import contextmanager

from journeyman.graph.ids import new_id
from journeyman.graph.records.org import MEMBER_OF, Person, Place
from journeyman.graph.store import Between, Link, Transaction
from journeyman.org.people import system_mail
from journeyman.policy.authority import Caller, is_in_person, may_assign
from journeyman.policy.verdict import enforce


@contextmanager
def watched(tx: Transaction, caller: Caller) -> Iterator[None]:
    """Check and announce each assignment to a client that the enclosed change makes."""
    before = _seats(tx)
    yield
    added = sorted(_seats(tx).keys() - before.keys())
    if not added:
        return
    people = tx.get_many(Person, (seat.start for seat in added))
    enforce(may_assign(caller) if all(seat.start in people for seat in added) else is_in_person(caller))
    actor = tx.need(Person, caller.id)
    by = f"{actor.name} ({actor.email})" + ("" if caller.in_person else f", with the token {caller.credential},")
    for place in tx.get_many(Place, (seat.end for seat in added)).values():
        seats = [(people[seat.start], seat.role) for seat in added if seat.end == place.id and seat.start in people]
        if seats:
            lines = "\n".join(f"- {person.name} ({person.email}), as a {role}" for person, role in seats)
            text = f"{by} assigned these people to {place.name}, so they can see its client's material:\n\n{lines}"
            told = _answering_for(place, before) - ({caller.id} if caller.in_person else set())
            _tell(tx, told, place, f"People were assigned to {place.name}", text)


def tell_leads_of(tx: Transaction, person: Person, subject: str, text: str) -> None:
    """Send a notice to the leads of the clients' places that a person is in."""
    joined = tx.get_many(Place, (seat.end for seat in tx.neighbours([person.id], MEMBER_OF)))
    if walled := [place for place in joined.values() if place.client]:
        seats = _seats(tx)
        for place in walled:
            _tell(tx, _answering_for(place, seats) - {person.id}, place, subject, f"{text} They are in {place.name}.")


def _seats(tx: Transaction) -> dict[Link, str | None]:
    """Return each membership of a client's place, with that client."""
    clients = {place.id: place.client for place in tx.find(Place, client=Between())}
    return {seat: clients[seat.end] for seat in tx.neighbours(clients, MEMBER_OF, "in")}


def _answering_for(place: Place, seats: dict[Link, str | None]) -> set[str]:
    """Return a place's leads, or else its client's, or else all who are assigned, so removing leads hides nothing."""
    inside = [seat for seat, client in seats.items() if client == place.client]
    leads = [seat for seat in inside if seat.role == "lead"]
    return {seat.start for seat in [each for each in leads if each.end == place.id] or leads or inside}


def _tell(tx: Transaction, people: set[str], place: Place, subject: str, text: str) -> None:
    text += "\n\nIf that is wrong, have them removed from the place, and tell an admin."
    for person in tx.get_many(Person, people).values():
        system_mail.send(tx, new_id("nt"), person, subject, text, page=f"/places/{place.id}")
