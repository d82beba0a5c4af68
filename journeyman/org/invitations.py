"""One-time invitations, for an org with no identity provider.

Whoever makes one could use it. So all that stems from it names its maker, and the person is signed out elsewhere.
"""

from datetime import datetime, timedelta

from journeyman import clock
from journeyman.graph.records.credentials import Credential
from journeyman.graph.records.delegates import Agent
from journeyman.graph.records.identity import PROVIDER, IdentityProvider
from journeyman.graph.records.org import Person
from journeyman.graph.records.values import Value
from journeyman.graph.store import OneOf, Transaction
from journeyman.org import agents, audit, credentials, directory, sign_ins
from journeyman.outcomes import Refused
from journeyman.policy.authority import Caller, is_admin_in_person
from journeyman.policy.verdict import enforce

LIFETIME = timedelta(hours=72)


class Invitation(Value):
    email: str
    invitation: str
    expires: datetime


def are_used(tx: Transaction, caller: Caller) -> bool:
    return tx.get(IdentityProvider, PROVIDER) is None


def invite(tx: Transaction, caller: Caller, email: str, lifetime: timedelta = LIFETIME) -> Invitation:
    enforce(is_admin_in_person(caller))
    if not are_used(tx, caller):
        raise Refused("provider-only", "This org signs in through its provider.", "Have them run `journeyman login`.")
    return issue(tx, caller.id, directory.person(tx, email), lifetime)


def issue(tx: Transaction, inviter: str, person: Person, lifetime: timedelta = LIFETIME) -> Invitation:
    tx.delete(earlier.id for earlier in tx.find(Credential, holder=person.id, kind="invitation"))
    token = credentials.issue(tx, "invitation", person.id, lifetime, inviter)
    audit.record(tx, inviter, "person.invite", person.id)
    return Invitation(email=person.email, invitation=token, expires=clock.real_now() + lifetime)


def accept(tx: Transaction, invited: Caller) -> sign_ins.SignedIn:
    inviter = tx.need(Credential, invited.credential).invited_by
    maker = tx.get(Person, inviter or "")
    if maker and not maker.admin:  # they could have kept it, to come back as someone else
        raise Refused("credential", "Whoever made this invitation is no longer an admin.", "Ask for a new one.")
    tx.delete(each.id for each in tx.find(Credential, holder=invited.id, kind=OneOf(["invitation", "sign-in"])))
    return sign_ins.admit(tx, tx.need(Person, invited.id), inviter)


def end_what_stems_from_them(tx: Transaction, caller: Caller) -> None:
    """All but the caller's own, who may need them to mend the provider's settings."""
    stemming = [each for each in tx.find(Credential) if each.invited_by and each.holder != caller.id]
    tx.delete(each.id for each in stemming if each.kind != "agent")
    for agent in tx.get_many(Agent, (each.holder for each in stemming)).values():
        if agent.person != caller.id:
            agents.end(tx, caller.id, agent)
