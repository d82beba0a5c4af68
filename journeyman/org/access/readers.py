"""Gathers the facts about a reader that the rules need."""

from collections.abc import Iterable

from journeyman.graph.records.org import EVERYONE, MEMBER_OF, WORKS_ON, Person, Place
from journeyman.graph.records.values import domain_of
from journeyman.graph.records.workers import Worker
from journeyman.graph.store import Transaction
from journeyman.org.access import delegation
from journeyman.org.people import directory
from journeyman.policy.authority import Caller, is_a
from journeyman.policy.seeing import STRANGER, Reader
from journeyman.policy.verdict import enforce


class ClientDomains:
    """Tells whose contact an address is. A subdomain counts, and the longest match wins."""

    def __init__(self, tx: Transaction) -> None:
        self._owners = {domain: client.id for client in tx.find(Place, kind="client") for domain in client.domains}

    def client_at(self, domain: str) -> str | None:
        while domain and domain not in self._owners:
            domain = domain.partition(".")[2]
        return self._owners.get(domain)

    def clients_at(self, domains: Iterable[str]) -> frozenset[str]:
        return frozenset(filter(None, map(self.client_at, domains)))


def as_reader(tx: Transaction, colleague: Person | Worker) -> Reader:
    if isinstance(colleague, Worker):
        if colleague.state == "retired":
            return STRANGER
        places, clients = _memberships(tx, colleague.id)
        return Reader("worker", colleague.id, frozenset([colleague.email]), places, clients)
    if colleague.left:
        return STRANGER
    places, clients = _memberships(tx, colleague.id)
    addresses = frozenset([colleague.email, *colleague.aliases])
    return Reader("person", colleague.id, addresses, places | {EVERYONE}, clients)


def reader_for(tx: Transaction, caller: Caller) -> Reader:
    enforce(is_a(caller, "person", "worker", "agent", "bot"))
    if caller.kind in ("person", "worker"):
        return as_reader(tx, tx.get(Person, caller.id) or tx.need(Worker, caller.id))
    loan = delegation.loan_to(tx, caller.id)
    if loan is None:
        return STRANGER
    lender = as_reader(tx, loan.lender)
    if loan.places is None:
        return lender
    # With no ID and no address, it gets no private space and no conversation: those belong to no place.
    kept = tx.get_many(Place, lender.places & loan.places)
    clients = lender.clients & {place.client for place in kept.values()}
    return Reader(lender.kind, places=frozenset(kept), clients=clients, lent_by=lender.addresses)


def reader_at(tx: Transaction, email: str) -> Reader:
    """Return the reader who gets mail to this address, or is verified as sending from it."""
    holder = directory.holder_of(tx, email)
    if isinstance(holder, Person | Worker):
        return as_reader(tx, holder)
    if holder is None and (client := ClientDomains(tx).client_at(domain_of(email))):
        return Reader("contact", addresses=frozenset([email]), clients=frozenset([client]))
    return STRANGER


def readers_at(tx: Transaction, emails: Iterable[str]) -> tuple[Reader, ...]:
    # Groups that only hold each other expand to nobody, and that must not read as "everyone may see".
    return tuple(reader_at(tx, email) for email in directory.expand(tx, emails)) or (STRANGER,)


def _memberships(tx: Transaction, member: str) -> tuple[frozenset[str], frozenset[str]]:
    return reach_from(tx, (link.end for link in tx.neighbours([member], MEMBER_OF)))


def reach_from(tx: Transaction, places: Iterable[str]) -> tuple[frozenset[str], frozenset[str]]:
    """Return the places and the clients that a member of these places reaches."""
    direct = tx.get_many(Place, places)
    through_teams = tx.get_many(Place, tx.reach(direct, [WORKS_ON]))
    internal = {project.id for project in through_teams.values() if project.client is None}
    return frozenset({*direct, *internal}), frozenset(place.client for place in direct.values() if place.client)
