"""Tells which of a transaction's reads are likely to find nothing, so that one round trip can check them all."""

from collections.abc import Hashable

SURE_AFTER = 2
"""Reads in a row that found nothing."""
SETBACK = 8
"""So many more it takes after a wrong guess, which costs a second run of the work."""


class Guesses:
    """It knows a read by its shape, which has kinds and fields but no values. So it stays small."""

    def __init__(self) -> None:
        self._empty_in_a_row: dict[Hashable, int] = {}

    def finds_nothing(self, shape: Hashable) -> bool:
        return self._empty_in_a_row.get(shape, 0) >= SURE_AFTER

    def learn(self, shape: Hashable, *, found: bool) -> None:
        so_far = self._empty_in_a_row.get(shape, 0)
        self._empty_in_a_row[shape] = (-SETBACK if so_far >= SURE_AFTER else min(so_far, 0)) if found else so_far + 1
