"""Gives an extractor its next work. Making sources searchable comes before reading threads for records."""

from typing import NamedTuple

from journeyman.graph.store import Transaction
from journeyman.memory.queues import chores, readings
from journeyman.policy.authority import Caller


class Work(NamedTuple):
    sources: list[chores.ClaimedSource]
    threads: list[readings.ClaimedThread]


def any_waiting(tx: Transaction, caller: Caller) -> bool:
    return chores.any_waiting(tx, caller) or readings.any_due(tx, caller)


def claim(tx: Transaction, caller: Caller, messages: int) -> Work:
    if chores.any_waiting(tx, caller):
        return Work(chores.claim(tx, caller), [])
    return Work([], readings.claim(tx, caller, messages))
