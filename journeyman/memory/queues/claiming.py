"""Gives an extractor its next work. Making sources searchable comes before reading threads for records."""

from typing import NamedTuple

from journeyman.graph.store import Transaction
from journeyman.memory.queues import to_extract, to_index
from journeyman.policy.authority import Caller


class ExtractorWork(NamedTuple):
    sources: list[to_index.ClaimedSource]
    threads: list[to_extract.ClaimedThread]


def any_waiting(tx: Transaction, caller: Caller) -> bool:
    return to_index.any_waiting(tx, caller) or to_extract.any_due(tx, caller)


def claim(tx: Transaction, caller: Caller, messages: int) -> ExtractorWork:
    if to_index.any_waiting(tx, caller):
        return ExtractorWork(to_index.claim(tx, caller), [])
    return ExtractorWork([], to_extract.claim(tx, caller, messages))
