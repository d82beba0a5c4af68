"""The trace of a reply: how a worker came to it."""

from datetime import datetime
from decimal import Decimal
from typing import Literal

from journeyman.graph.records.values import Value

StepKind = Literal["search", "ability", "tool", "model", "check"]


class TraceStep(Value):
    kind: StepKind
    name: str = ""
    """Of the ability, the tool or the model."""
    asked: str = ""
    """What was searched for, or a call's arguments."""
    verdict: str = "done"
    """What it came to, or the rule that refused it."""
    sources: tuple[str, ...] = ()
    private: bool = False
    """It was for the asker alone."""
    began: datetime
    seconds: float = 0
    tokens_read: int = 0
    tokens_cached: int = 0
    tokens_written: int = 0
    cost: Decimal = Decimal(0)
    """In US dollars."""


class ShownStep(TraceStep):
    subjects: tuple[str, ...] = ()
    """One for each of its sources."""
