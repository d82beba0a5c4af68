"""An org's identity provider: setting it, and taking its word for who someone is."""

from typing import NamedTuple

from pydantic import Field, SecretStr

from journeyman.graph.records.identity import PROVIDER, IdentityProvider
from journeyman.graph.records.org import ORG, Org, Person
from journeyman.graph.records.values import Domain, Sentence, Value, domain_of
from journeyman.graph.store import Transaction
from journeyman.org.audit import audit
from journeyman.org.auth import invitations, sign_in_notices, sign_ins
from journeyman.org.people import directory
from journeyman.outcomes import Refused
from journeyman.policy.authority import Caller, is_admin, is_admin_in_person
from journeyman.policy.verdict import enforce


class ProviderRegistration(Value):
    issuer: Sentence
    client_id: Sentence
    secret: SecretStr | None = None
    domains: list[Domain] = Field(default=[], description="Whose addresses may sign in. The default is the org's")


class Vouched(NamedTuple):
    """What a checked ID token says."""

    subject: str
    email: str


def check_may_set(tx: Transaction, caller: Caller) -> None:
    enforce(is_admin_in_person(caller))


def register(tx: Transaction, caller: Caller, registration: ProviderRegistration) -> IdentityProvider:
    check_may_set(tx, caller)
    before = tx.get(IdentityProvider, PROVIDER)
    if not before or (before.issuer, before.client_id) != (registration.issuer, registration.client_id):
        tx.put_many([person.but(subject=None) for person in tx.find(Person) if person.subject])
    provider = IdentityProvider(
        id=PROVIDER,
        version=before.version if before else 0,
        issuer=registration.issuer,
        client_id=registration.client_id,
        domains=tuple(sorted(set(registration.domains))) or (tx.need(Org, ORG).domain,),
    )
    if provider != before:
        sign_in_notices.provider_changed(tx, caller, provider.issuer)
    invitations.end_what_stems_from_them(tx, caller)
    audit.record(tx, caller.id, "provider.set", PROVIDER, issuer=provider.issuer, client_id=provider.client_id)
    return tx.put(provider)


def show(tx: Transaction, caller: Caller) -> IdentityProvider | None:
    enforce(is_admin(caller))
    return tx.get(IdentityProvider, PROVIDER)


def remove(tx: Transaction, caller: Caller) -> None:
    check_may_set(tx, caller)
    if tx.get(IdentityProvider, PROVIDER):
        tx.delete([PROVIDER])
        audit.record(tx, caller.id, "provider.remove", PROVIDER)
        sign_in_notices.provider_changed(tx, caller, None)


def current(tx: Transaction) -> IdentityProvider:
    """Return the org's provider. Anyone may ask, so an org with none is refused like one that doesn't exist."""
    if provider := tx.get(IdentityProvider, PROVIDER):
        return provider
    raise Refused("no-provider", "No org by that ID has an identity provider.", "Ask an admin for an invitation.")


def admit(tx: Transaction, provider: IdentityProvider, vouched: Vouched) -> sign_ins.SignedIn:
    """Sign a person in by their main address. After the first time, only the same account at the provider can."""
    person = directory.holder_of(tx, vouched.email)
    if not (
        current(tx) == provider
        and domain_of(vouched.email) in provider.domains
        and isinstance(person, Person)
        and (person.email, person.left) == (vouched.email, None)
        and person.subject in (None, vouched.subject)
    ):
        raise Refused("sign-in", f"That account of {vouched.email} can't sign in to this org.", "Ask an admin.")
    if person.subject is None:
        sign_in_notices.account_tied(tx, person, provider.issuer)
    return sign_ins.admit(tx, tx.put(person.but(subject=vouched.subject)))
