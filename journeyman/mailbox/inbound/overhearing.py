"""Which of the messages that a worker is only copied on it reads, for news of the actions that it follows."""

from journeyman.graph.records.conversations import Request
from journeyman.graph.records.jobs import OPEN, Job
from journeyman.graph.records.sessions import FOLLOWS, OWNED_BY, Memo
from journeyman.graph.store import Transaction
from journeyman.policy.seeing import Reader


def may_concern_an_action(tx: Transaction, request: Request, sender: Reader) -> bool:
    """Tell whether a colleague writes in a tracked thread, or owns an open action that this worker follows.

    A chat is its members' own, so only the one in which the action was tracked is read.
    """
    if sender.kind != "person" or request.clients:
        return False
    owned = tx.get_many(Memo, (link.start for link in tx.neighbours([sender.id], OWNED_BY, "in"))).values()
    still_open = [each for each in owned if (each.editions[-1].state, each.editions[-1].owner) == ("open", sender.id)]
    following = tx.get_many(Job, {each.following.job for each in still_open if each.following}).values()
    return bool(tracker_of(tx, request)) or any(
        job.worker == request.worker
        and (not request.venue or tx.need(Request, job.request).conversation == request.conversation)
        for job in following
    )


def tracker_of(tx: Transaction, request: Request) -> Job | None:
    """Return the job by which the worker looks for new actions in this request's thread."""
    found = tx.get_many(Job, (link.start for link in tx.neighbours([request.conversation or ""], FOLLOWS, "in")))
    return next((job for job in found.values() if job.worker == request.worker and job.state in OPEN), None)
