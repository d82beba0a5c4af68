"""Records who has confirmed an item. An agent or bot counts as its person. A worker and its bots have no vote."""

from collections.abc import Iterable

from journeyman.graph.records.memory import CONFIRMS
from journeyman.graph.store import Link, Transaction
from journeyman.org.audit import audit
from journeyman.outcomes import Refused
from journeyman.policy.authority import Caller


def confirm(tx: Transaction, caller: Caller, item: str) -> None:
    if caller.person is None:
        raise Refused("no-vote", "Workers and their bots have no vote.", "Ask a person to confirm it.")
    tx.link([Link(caller.person, CONFIRMS, item)])
    audit.record(tx, caller.id, "item.confirm", item)


def confirmers(tx: Transaction, items: Iterable[str]) -> set[str]:
    return {link.start for link in tx.neighbours(items, CONFIRMS, "in")}
