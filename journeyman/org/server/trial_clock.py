"""Who may move a running trial's clock, and where to."""

from datetime import datetime

from journeyman import clock
from journeyman.graph.records.credentials import Credential
from journeyman.graph.records.org import ORG
from journeyman.graph.records.server import Tenancy
from journeyman.graph.records.values import Value
from journeyman.graph.store import Transaction
from journeyman.org.audit import audit
from journeyman.outcomes import Refused
from journeyman.policy.authority import Caller


class Time(Value):
    now: datetime
    days_ahead: float


def only_trials(tx: Transaction) -> bool:
    return all(org.trial for org in tx.find(Tenancy))


def allow_move(tx: Transaction, caller: Caller, days_ahead: float, *, only_trials: bool) -> None:
    """Refuse a move of the clock, or note it in the audit log."""
    if tx.need(Credential, caller.credential).kind != "trial":
        raise Refused("trial-only", "Only a trial's own home can move the clock.", "Run this in a trial's home.")
    if not only_trials:
        message = "This server has a real org too, and all its orgs share one clock."
        raise Refused("trial-only", message, "Give the trial a server of its own.")
    if not abs(days_ahead) <= clock.FURTHEST:
        message = f"The clock stays within {clock.FURTHEST:,} days of real time."
        raise Refused("bad-input", message, "Give a number of days within that.")
    if days_ahead < clock.days_ahead():
        raise Refused("only-forwards", "The clock can't be moved back.", f"Give {clock.days_ahead():g} days or more.")
    audit.record(tx, caller.id, "clock.move", ORG, days_ahead=f"{days_ahead:g}")
