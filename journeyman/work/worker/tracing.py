"""Notes each step that is taken for a reply."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any

from journeyman import clock
from journeyman.graph.records.traces import StepKind, TraceStep
from journeyman.inference.chat_failures import ModelFailure
from journeyman.memory.metering import Reply
from journeyman.outcomes import Refused

LONGEST = 500
_trace: ContextVar[list[TraceStep] | None] = ContextVar("trace", default=None)


@contextmanager
def traced() -> Iterator[list[TraceStep]]:
    """Gather the steps that are taken within."""
    steps: list[TraceStep] = []
    token = _trace.set(steps)
    try:
        yield steps
    finally:
        _trace.reset(token)


@contextmanager
def step(kind: StepKind, name: str = "", asked: str = "", *, private: bool = False) -> Iterator[dict[str, Any]]:
    """Time one step. The caller puts what came of it into the dictionary, under the names of `TraceStep`."""
    began = clock.real_now()
    noted: dict[str, Any] = {"kind": kind, "name": name, "asked": asked[:LONGEST], "private": private, "began": began}
    try:
        yield noted
    except Refused as refusal:
        noted["verdict"] = f"refused ({refusal.rule})"
        raise
    except ModelFailure:
        noted["verdict"] = "failed"
        raise
    finally:
        if (steps := _trace.get()) is not None:
            steps.append(TraceStep(**noted, seconds=(clock.real_now() - began).total_seconds()))


def usage_of(reply: Reply) -> dict[str, Any]:
    tokens = {"tokens_read": reply.read, "tokens_cached": reply.cached, "tokens_written": reply.written}
    return {"name": reply.model, "cost": str(reply.cost), **tokens}
