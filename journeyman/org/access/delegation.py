"""Whose reach an agent or bot borrows. It is worked out at each use, and never stored."""

from typing import NamedTuple

from journeyman import clock
from journeyman.graph.records.credentials import Credential
from journeyman.graph.records.delegates import Agent, Bot
from journeyman.graph.records.org import Person
from journeyman.graph.records.workers import Worker
from journeyman.graph.store import Transaction


class Loan(NamedTuple):
    lender: Person | Worker
    places: frozenset[str] | None
    """What all the narrowings on the way leave, or None where there are none."""


def loan_to(tx: Transaction, id: str) -> Loan | None:
    """Return whose reach an agent or bot borrows, or None once anyone in that chain has ended, left or been stopped."""
    places: frozenset[str] | None = None
    while delegate := tx.get(Bot, id) or tx.get(Agent, id):
        if delegate.ended or delegate.deadline <= clock.real_now():
            return None
        if isinstance(delegate, Bot) and delegate.launched_with and not tx.get(Credential, delegate.launched_with):
            return None
        if delegate.places is not None:
            places = frozenset(delegate.places) if places is None else places & frozenset(delegate.places)
        id = delegate.launcher if isinstance(delegate, Bot) else delegate.person
    if person := tx.get(Person, id):
        return None if person.left else Loan(person, places)
    worker = tx.need(Worker, id)
    return Loan(worker, places) if worker.state == "active" else None
