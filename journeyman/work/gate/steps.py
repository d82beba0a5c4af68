"""The record of what was paid for or done for a request."""

from collections.abc import Iterable

from journeyman import clock
from journeyman.graph.ids import stable_id
from journeyman.graph.records.conversations import Request
from journeyman.graph.records.jobs import Step
from journeyman.graph.records.memory import DERIVED_FROM, Source
from journeyman.graph.store import Link, Transaction


def id_for(request: Request, *what: object) -> str:
    return stable_id("st", request.id, *what)


def recall(tx: Transaction, id: str) -> str | None:
    """Return a step's result, or None if it hasn't been taken."""
    step = tx.get(Step, id)
    return step.result if step else None


def record(tx: Transaction, id: str, request: Request, name: str, result: str, sources: Iterable[str] = ()) -> None:
    """Record a step's result. Erasing any of its sources empties it."""
    tx.delete([id])
    tx.put(Step(id=id, request=request.id, name=name, time=clock.now(), result=result))
    tx.link(Link(id, DERIVED_FROM, source) for source in tx.get_many(Source, {*request.read, *sources}))
