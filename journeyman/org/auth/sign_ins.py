"""A person's own sign-in: its start and its end."""

from journeyman.graph.records.credentials import Credential
from journeyman.graph.records.org import ORG, Org, Person
from journeyman.graph.records.values import Value
from journeyman.graph.store import Transaction
from journeyman.org.audit import audit
from journeyman.org.auth import credentials
from journeyman.org.auth.credentials import Bearer
from journeyman.outcomes import Refused
from journeyman.policy.authority import Caller, is_a
from journeyman.policy.verdict import enforce


class SignedIn(Value):
    org: str
    email: str
    token: str


def admit(tx: Transaction, person: Person, invited_by: str | None = None) -> SignedIn:
    """Sign in someone who has just proved who they are."""
    token = credentials.issue(tx, "sign-in", person.id, credentials.SIGN_IN_LIFETIME, invited_by)
    way = {"invited_by": invited_by} if invited_by else {"through": "provider"}
    audit.record(tx, person.id, "person.sign-in", Bearer(token).part("id"), **way)
    return SignedIn(org=tx.need(Org, ORG).slug, email=person.email, token=token)


def sign_out(tx: Transaction, caller: Caller) -> None:
    enforce(is_a(caller, "person"))
    if tx.need(Credential, caller.credential).expires is None:
        raise Refused("trial-home", "A trial's home stays signed in.", "Use `--as` to act as someone else.")
    tx.delete([caller.credential])
    audit.record(tx, caller.id, "person.sign-out", caller.credential)
