"""Tells people of each change that could let someone else sign in, or write, as them."""

from journeyman.graph.ids import new_id
from journeyman.graph.records.org import Person
from journeyman.graph.store import Transaction
from journeyman.org.audit import audit
from journeyman.org.people import assignments, system_mail
from journeyman.policy.authority import Caller

_IF_WRONG = "If you didn't expect this, tell another admin, or whoever runs the server."


def readdressed(tx: Transaction, caller: Caller, before: Person, after: Person) -> None:
    """Tell of a change to a person's addresses, at the old one, which whoever made the change didn't choose."""
    if not before.version or (before.email, {*before.aliases}) == (after.email, {*after.aliases}):
        return
    by, change = _name_of(tx, caller), f"from {_addresses(before)} to {_addresses(after)}."
    text = f"{by} changed your addresses in Journeyman {change} Whoever holds one of them can act as you. {_IF_WRONG}"
    system_mail.send(tx, new_id("nt"), before, "Your addresses in Journeyman were changed", text)
    subject = "A member's addresses were changed"
    assignments.tell_leads_of(tx, before, subject, f"{by} changed the addresses of {before.name} {change}")
    audit.record(tx, caller.id, "person.readdress", before.id)


def provider_changed(tx: Transaction, caller: Caller, issuer: str | None) -> None:
    """Tell everyone else that the provider has changed. `issuer` is None where it was removed."""
    way = f"through {issuer}, whose word on who you are is taken" if issuer else "with an invitation"
    text = f"{_name_of(tx, caller)} changed how people sign in to Journeyman. You now sign in {way}. {_IF_WRONG}"
    for person in tx.find(Person, left=None):
        if person.id != caller.id:
            system_mail.send(tx, new_id("nt"), person, "The sign-in provider was changed", text)


def account_tied(tx: Transaction, person: Person, issuer: str) -> None:
    text = f"An account at {issuer} has signed in to Journeyman as you, for the first time. {_IF_WRONG}"
    system_mail.send(tx, new_id("nt"), person, "A new account signed in as you", text)


def _name_of(tx: Transaction, caller: Caller) -> str:
    admin = tx.get(Person, caller.id)
    return f"{admin.name} ({admin.email})" if admin else "The company's directory"


def _addresses(person: Person) -> str:
    return person.email + (f" (also {', '.join(person.aliases)})" if person.aliases else "")
