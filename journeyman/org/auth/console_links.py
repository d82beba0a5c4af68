"""One-time links that carry a sign-in from a terminal to a browser."""

from datetime import datetime, timedelta
from typing import NamedTuple

from journeyman import clock
from journeyman.graph.records.credentials import Credential
from journeyman.graph.records.org import ORG
from journeyman.graph.store import Transaction
from journeyman.org.audit import audit
from journeyman.org.auth import credentials
from journeyman.org.auth.credentials import Bearer
from journeyman.policy.authority import Caller, is_in_person
from journeyman.policy.verdict import enforce

LIFETIME = timedelta(hours=1)


class ConsolePass(NamedTuple):
    token: str
    expires: datetime


def issue(tx: Transaction, caller: Caller) -> ConsolePass:
    enforce(is_in_person(caller))
    own = tx.need(Credential, caller.credential)
    token = credentials.issue(tx, "console-link", own.holder, LIFETIME, own.invited_by)
    link = tx.put(tx.need(Credential, Bearer(token).part("id")).but(stems_from=own.id))
    audit.record(tx, caller.id, "console.link", link.id)
    return ConsolePass(token, clock.real_now() + LIFETIME)


def use(tx: Transaction, link: Caller) -> str:
    """Trade a link for a sign-in, which ends no later than the terminal's, so that links can't prolong one."""
    own = tx.get(Credential, tx.need(Credential, link.credential).stems_from or "")
    if own is None:
        raise credentials.not_signed_in()
    tx.delete([link.credential])
    left = own.expires - clock.real_now() if own.expires else credentials.SIGN_IN_LIFETIME
    token = credentials.issue(tx, own.kind, own.holder, left, own.invited_by)
    actor = audit.SYSTEM if own.holder == ORG else own.holder
    audit.record(tx, actor, "person.sign-in", Bearer(token).part("id"), through="console link")
    return token
