"""Making one place by hand."""

from collections.abc import Iterable
from typing import Literal, Self

from pydantic import model_validator

from journeyman.graph.ids import name_key, new_id
from journeyman.graph.records.org import ORG, Org, Person, Place
from journeyman.graph.records.values import Domain, Name, Value
from journeyman.graph.store import Transaction
from journeyman.org import places
from journeyman.org.access.readers import reader_for
from journeyman.org.audit import audit
from journeyman.outcomes import Refused
from journeyman.policy.authority import Caller, is_a, is_admin, is_admin_or
from journeyman.policy.verdict import enforce


class NewPlace(Value):
    name: Name
    kind: Literal["team", "project", "client"] = "project"
    client: Name | None = None
    domains: list[Domain] = []

    @model_validator(mode="after")
    def _fits_its_kind(self) -> Self:
        if (self.client and self.kind != "project") or (self.domains and self.kind != "client"):
            raise ValueError("only a project has a client, and only a client has domains")
        return self


def create(tx: Transaction, caller: Caller, plan: NewPlace) -> places.PlaceView:
    enforce(is_a(caller, "person"))
    maker = tx.need(Person, caller.id)
    # A client's domains decide which mail is walled, so clients stay with admins.
    if plan.kind == "client" or not maker.makes_places:
        enforce(is_admin(caller))
    # Only names that the maker knows of count as taken, so that trying names reveals nothing behind a wall.
    if places.known_as(tx, caller, plan.name):
        raise Refused("name-taken", f"There is already a place named {plan.name}.", "Choose another name.")
    made_by = None if caller.admin else caller.id
    place = Place(id=new_id("pl"), kind=plan.kind, name=plan.name, key=name_key(plan.name), made_by=made_by)
    if plan.kind == "client":
        check_domains(tx, place, plan.domains)
        place = place.but(client=place.id, domains=sorted(set(plan.domains)))
    elif plan.client:
        client = places.client_named(tx, caller, plan.client)
        # Its lead can let people through the client's wall, so the maker must be able to already.
        enforce(is_admin_or(caller, places.leads_for_client(tx, client.id), f"a lead for {client.name}"))
        place = place.but(client=client.id)
    place = tx.put(place)
    audit.record(tx, caller.id, f"{place.kind}.add", place.id)
    if places.knows_of(reader_for(tx, caller), place):  # making a place doesn't take an admin through a wall
        places.join(tx, caller, place, maker, "lead")
    return places.view(tx, place)


def check_domains(tx: Transaction, client: Place, domains: Iterable[str]) -> None:
    taken = {domain for other in tx.find(Place, kind="client") if other.id != client.id for domain in other.domains}
    own = tx.need(Org, ORG).domain
    for domain in domains:
        if domain in taken or f".{own}".endswith(f".{domain}"):
            message = f"{domain} is already the org's or another client's."
            raise Refused("domain-taken", message, f"Take it off {client.name}'s list.")
