"""The directory: whose address is whose."""

from collections.abc import Iterable

from journeyman.graph.ids import stable_id
from journeyman.graph.records.org import ORG, Group, Listing, Org, Person
from journeyman.graph.records.workers import Worker
from journeyman.graph.store import Transaction
from journeyman.outcomes import Refused

Holder = Person | Worker | Group


def holder_of(tx: Transaction, email: str) -> Holder | None:
    listing = tx.get(Listing, _listing_id(email))
    if listing is None:
        return None
    return tx.get(Person, listing.holder) or tx.get(Worker, listing.holder) or tx.get(Group, listing.holder)


def person(tx: Transaction, email: str) -> Person:
    """Find a person who is still with the org, or refuse."""
    holder = holder_of(tx, email)
    if not isinstance(holder, Person):
        raise Refused("unknown-person", f"{email} is not a person in this org.", "Add them with `journeyman apply`.")
    if holder.left:
        raise Refused("unknown-person", f"{email} has left the org.", "Name someone who is still here.")
    return holder


def colleague(tx: Transaction, email: str) -> Person | Worker:
    holder = holder_of(tx, email)
    return holder if isinstance(holder, Worker) else person(tx, email)


def claim(tx: Transaction, email: str, holder: str) -> None:
    listing = tx.get(Listing, _listing_id(email))
    if (listing and listing.holder != holder) or email == tx.need(Org, ORG).system_address:
        raise Refused("address-taken", f"{email} is already someone else's address.", "Choose another.")
    if listing is None:
        tx.put(Listing(id=_listing_id(email), holder=holder))


def release(tx: Transaction, emails: Iterable[str]) -> None:
    tx.delete(_listing_id(email) for email in emails)


def expand(tx: Transaction, emails: Iterable[str]) -> list[str]:
    """Replace each group address by its members. An empty group stays, as nobody knows who reads it."""
    found: dict[str, Holder | None] = {}
    waiting = list(emails)
    while waiting:
        email = waiting.pop(0)
        if email not in found:
            holder = found[email] = holder_of(tx, email)
            waiting += holder.members if isinstance(holder, Group) else ()
    return [email for email, holder in found.items() if not (isinstance(holder, Group) and holder.members)]


def digest_of(tx: Transaction, email: str) -> str:
    """Stand for whoever has this address, under any of their aliases, without holding the address."""
    holder = holder_of(tx, email)
    return holder.id if holder else stable_id("outsider", email)


def _listing_id(email: str) -> str:
    return stable_id("ad", email.strip().lower())


def name_from(email: str) -> str:
    """Make a name from an address, for a person who was listed without one."""
    return email.partition("@")[0].replace(".", " ").title()
