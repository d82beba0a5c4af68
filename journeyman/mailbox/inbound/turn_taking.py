"""Senders take turns at a worker, so that one person's many messages don't keep another's waiting."""

from journeyman import clock
from journeyman.graph.records.conversations import Request
from journeyman.graph.store import Between, OneOf, Transaction


def round_for(tx: Transaction, request: Request) -> int:
    """Return a request's round: the one after its sender's last open request, or the worker's own if that is later."""
    own = tx.find(Request, pace=request.pace, state=OneOf(["waiting", "held"]), order="-turn", limit=1)
    due = Between(until=clock.real_now())
    current = tx.find(Request, worker=request.worker, due=due, order="turn", limit=1)
    return max([0, *(each.round + 1 for each in own), *(each.round for each in current)])
