"""The gate's part in handing over: which of a worker's drafts may stand, and which messages go to a person."""

from collections.abc import Sequence
from typing import NamedTuple

from journeyman.graph.records.conversations import Outcome, Request
from journeyman.graph.records.roles import Matter
from journeyman.graph.records.workers import Worker
from journeyman.graph.store import Transaction
from journeyman.language.messages import say, speaking
from journeyman.mailbox.hand_overs import acknowledging, hand_overs
from journeyman.org.access.readers import readers_at
from journeyman.policy.autonomy import message_needs_approval
from journeyman.policy.seeing import STRANGER
from journeyman.work.messages import Draft

NO_ANSWER: dict[Outcome, Outcome] = {"empty": "empty", "unsure": "empty", "not-understood": "not-understood"}
"""The outcomes that leave an outsider without an answer, and what the acknowledgement then amounts to."""


class Sorted(NamedTuple):
    drafts: Sequence[Draft]
    """Those that may stand."""
    matter: Matter | None = None
    """Why the message goes to a person, if it does."""
    outcome: Outcome = "done"
    language: str = "en"


def sort_out(tx: Transaction, request: Request, drafts: Sequence[Draft]) -> Sorted:
    """Decide what goes out. An outsider gets an answer that the worker stands by, or else a person."""
    is_handed_over = hand_overs.keeping_out(tx, request) is not None
    if not hand_overs.is_outsiders(tx, request):
        return Sorted(_kept_out(drafts) if is_handed_over and outsider_reads(tx, request) else drafts)
    if not drafts:
        return Sorted(drafts)
    answers = [each for each in drafts if each.outcome == "answered"]
    lacking = [NO_ANSWER[each.outcome] for each in drafts if each.outcome in NO_ANSWER]
    matter = next((each.hands_over for each in drafts if each.hands_over), None)
    if not (matter or is_handed_over or (lacking and not answers)):
        return Sorted(drafts)
    matter = matter or "unanswered"
    # A quote that is marked as unsure may help meanwhile. It isn't worth an approval, now that a person is called.
    if not message_needs_approval(tx.need(Worker, request.worker).autonomy, [STRANGER]):
        answers += [each for each in drafts if each.outcome == "unsure" and each.citations]
    standing = answers if matter == "unanswered" and not is_handed_over else []
    return Sorted(standing, matter, next(iter(lacking), "done"), drafts[0].language)


def carry_out(tx: Transaction, worker: Worker, request: Request, decided: Sorted) -> None:
    if decided.matter:
        found = hand_overs.hand_over(tx, worker, request, decided.matter)
        acknowledging.acknowledge(tx, found, decided.language, decided.outcome)


def outsider_reads(tx: Transaction, request: Request) -> bool:
    """Tell whether a colleague's mail has an outsider on it. In a chat, colleagues go on using the worker."""
    if request.venue or request.job or not request.copied:
        return False
    return not all(each.is_colleague for each in readers_at(tx, request.copied))


def _kept_out(drafts: Sequence[Draft]) -> list[Draft]:
    """Leave out what the outsider would read, and tell the colleague why."""
    private = [each for each in drafts if each.room == "asker"]
    if len(private) == len(drafts):
        return private
    with speaking(drafts[0].language):
        why = say("keeping_out")
    if private:
        return [each._replace(text=f"{each.text}\n\n{why}") for each in private]
    return [Draft("asker", why, outcome="asked", language=drafts[0].language)]
