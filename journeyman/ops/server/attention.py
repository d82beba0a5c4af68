"""What needs a person now. Each finder looks at one kind of thing, through the service that guards it."""

from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from journeyman.clock import day
from journeyman.graph.records.answers import VerifiedAnswer
from journeyman.graph.records.conversations import Outgoing, Request
from journeyman.graph.records.mail import Quarantined
from journeyman.graph.records.org import MEMBER_OF, Place
from journeyman.graph.store import Transaction
from journeyman.mailbox.approvals import deciding
from journeyman.mailbox.hand_overs import tending
from journeyman.memory.feeds import overview
from journeyman.memory.knowledge import organizational
from journeyman.memory.sessions import pool
from journeyman.memory.verifying import listing as answer_listing
from journeyman.memory.verifying import setting
from journeyman.org import places
from journeyman.org.budget import ledger
from journeyman.org.workers import fleet, workers
from journeyman.oversight import held_threads, reviews
from journeyman.policy.authority import Caller

MOST_OF_A_KIND = 20
MOST_WATCHED = 100
ANSWER_NEEDS = {
    "proposed": "An answer waits to be verified",
    "doubted": "A newer source disagrees with a verified answer",
    "due": "A verified answer is due for its check",
}


class Need(NamedTuple):
    words: str
    detail: str
    act: str
    page: str
    urgent: bool = False


def needs(tx: Transaction, caller: Caller) -> list[Need]:
    found = [need for finder in FINDERS for need in finder(tx, caller)]
    return sorted(found, key=lambda need: not need.urgent)


def _reviews(tx: Transaction, caller: Caller) -> Iterator[Need]:
    for each in reviews.due(tx, caller, most=MOST_OF_A_KIND):
        worker = workers.named(tx, each.worker)
        words = f"{workers.display_name(worker)}'s 90-day review is {'overdue' if each.overdue else 'due'}"
        yield Need(words, f"Due on {day(each.due)}.", "Review", f"/workers/{worker.id}/review", each.overdue)


def _drafts(tx: Transaction, caller: Caller) -> Iterator[Need]:
    for each in deciding.listing(tx, caller, MOST_OF_A_KIND):
        detail = f"{each.about}. It expires on {day(each.expires)}."
        yield Need(f"{each.worker} needs your approval", detail, "Decide", f"/approvals/{each.id}", True)


def _hand_overs(tx: Transaction, caller: Caller) -> Iterator[Need]:
    for each in [each for each in tending.listing(tx, caller) if each.yours and each.due][:MOST_OF_A_KIND]:
        words = f"{each.worker} has handed over " + (f"“{each.subject}”" if each.subject else "a thread")
        detail = f"It is with {each.owner}" + ", and is late." * each.late
        yield Need(words, detail, "Look", "/hand-overs", each.late or each.matter == "urgent")


def _own_workers(tx: Transaction, caller: Caller) -> Iterator[Need]:
    for worker in fleet.page(tx, caller, fleet.FleetFilter(state="paused", mine=True), MOST_OF_A_KIND).workers:
        yield Need(f"{worker.name} is paused", worker.reason, "Look", f"/workers/{worker.id}")
    yield from islice(_ailing_workers(tx, caller), MOST_OF_A_KIND)


def _ailing_workers(tx: Transaction, caller: Caller) -> Iterator[Need]:
    for worker in fleet.page(tx, caller, fleet.FleetFilter(state="active", mine=True), MOST_WATCHED).workers:
        page = f"/workers/{worker.id}"
        if worker.unreachable_because and not worker.awaiting_test:
            yield Need(f"{worker.name} can't be reached by mail", worker.unreachable_because, "Look", page, True)
        elif any(ledger.nearly_used(ledger.budget_of(tx, worker.id))):
            yield Need(f"{worker.name} is near a limit", "At the limit, messages wait.", "Look", page)


def _held(tx: Transaction, caller: Caller) -> Iterator[Need]:
    if count := len(held_threads.listing(tx, caller)):
        words = f"{count} held {'thread mixes' if count == 1 else 'threads mix'} two clients"
        yield Need(words, "Nobody gets an answer there until a lead decides.", "Sort out", "/held", True)


def _proposals(tx: Transaction, caller: Caller) -> Iterator[Need]:
    led = [link.end for link in tx.neighbours([caller.id], MEMBER_OF) if link.role == "lead"]
    for place in tx.get_many(Place, led[:MOST_OF_A_KIND]).values():
        if proposed := organizational.listing(tx, caller, place.id, "proposed", None, MOST_OF_A_KIND):
            words = (
                f"{len(proposed)} {'item waits' if len(proposed) == 1 else 'items wait'} for approval in {place.name}"
            )
            yield Need(words, "Three people have confirmed each.", "Approve", f"/knowledge/{place.id}")


def _answers(tx: Transaction, caller: Caller) -> Iterator[Need]:
    waiting = [*tx.find(VerifiedAnswer, state="proposed"), *tx.find(VerifiedAnswer, state="verified")]
    is_due = (each for each in waiting if not (each.source and each.due) or each.doubted_by)
    own = (each for each in is_due if caller.id in places.leads_of(tx, [each.place]))
    for each in (
        answer_listing.view(tx, caller, each)
        for each in islice(own, MOST_OF_A_KIND)
        if setting.is_open(tx, caller, each)
    ):
        if words := ANSWER_NEEDS.get(each.state):
            yield Need(f"{words} in {each.place}", each.question, "Look", "/answers", each.state == "doubted")


def _stuck_mail(tx: Transaction, caller: Caller) -> Iterator[Need]:
    if caller.admin and (
        count := tx.count(Quarantined) + tx.count(Outgoing, state="failed") + tx.count(Request, state="failed")
    ):
        words = f"{count} {'message is' if count == 1 else 'messages are'} stuck"
        yield Need(words, "Unreadable, unanswered or undelivered.", "Look", "/traffic", True)


def _pool(tx: Transaction, caller: Caller) -> Iterator[Need]:
    if count := len(pool.listing(tx, caller, personal=False)):
        words = f"{count} {'note waits' if count == 1 else 'notes wait'} in your work pool"
        yield Need(words, "Your apps had no space for them.", "Sort", "/pool")


def _connectors(tx: Transaction, caller: Caller) -> Iterator[Need]:
    syncs = overview.listing(tx, caller, {})
    for each in [each for each in syncs if each.faults][:MOST_OF_A_KIND]:
        yield Need(f"{each.name} is not syncing", each.faults[0], "Look", "/connectors", True)
    if count := sum(each.unlinked for each in syncs):
        words = f"{count} synced {'space has' if count == 1 else 'spaces have'} no place"
        yield Need(words, "Linking one opens it to that place.", "Link", "/connectors/spaces?show=unlinked")


FINDERS = (_hand_overs, _connectors, _pool, _drafts, _reviews, _own_workers, _held, _proposals, _answers, _stuck_mail)
