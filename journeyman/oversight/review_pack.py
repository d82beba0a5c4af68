"""The review pack, built from the record. It shows what the reviewer may see, and counts for the rest."""

import random
from collections import Counter
from datetime import date, datetime, timedelta
from decimal import Decimal

from journeyman import clock
from journeyman.graph.records.approvals import Approval
from journeyman.graph.records.audit import AuditEntry
from journeyman.graph.records.conversations import Citation, Conversation, Outgoing, Rating, Request
from journeyman.graph.records.limits import ALL_CLIENTS, Usage
from journeyman.graph.records.memory import Lesson
from journeyman.graph.records.org import WORKS_ON, Place
from journeyman.graph.records.spaces import LINKED_TO
from journeyman.graph.records.teams import UNLISTED
from journeyman.graph.records.values import Value
from journeyman.graph.records.workers import Review, Worker
from journeyman.graph.store import Between, Transaction
from journeyman.mailbox.conversations import conversations, ratings, transcripts
from journeyman.memory.knowledge import lessons
from journeyman.org import places
from journeyman.org.access import materials
from journeyman.org.access.readers import reader_for, readers_at
from journeyman.org.budget import ledger
from journeyman.org.workers import workers
from journeyman.policy.authority import Caller, is_admin_or
from journeyman.policy.seeing import Reader
from journeyman.policy.tool_use import may_hear_tools
from journeyman.policy.verdict import enforce

SAMPLES, LESSONS, OUTSIDERS = 6, 8, 15


class Week(Value):
    start: date
    requests: int
    calls: int
    spend: Decimal


class Sample(Value):
    id: str
    time: datetime
    client: str | None
    asker: str
    question: str
    answer: str
    sources: list[Citation]
    rating: Rating | None


class Pack(Value):
    worker: workers.WorkerView
    since: datetime
    requests: int
    askers: int
    answered: int
    found_nothing: int
    weeks: list[Week]
    spend: Decimal
    spend_before: Decimal
    """In as long a time before this one."""
    outsiders: dict[str, int]
    unnamed_outsiders: int
    refusals: dict[str, int]
    approvals: dict[str, int]
    """How many it asked for, by what became of them."""
    unused_places: list[str]
    copied_messages_learned: int
    lessons: list[str]
    other_lessons: int
    good_ratings: int
    bad_ratings: int
    samples: list[Sample]
    other_replies: int


def pack(tx: Transaction, caller: Caller, name: str) -> Pack:
    worker = workers.named(tx, name)
    enforce(is_admin_or(caller, [worker.master, worker.backup], "its master or backup"))
    last = tx.find(Review, worker=worker.id, order="-time", limit=1)
    since, reader = last[0].time if last else worker.spawned, reader_for(tx, caller)
    period = Between(after=since)
    arrived = tx.find(Request, worker=worker.id, stored=period)
    asked = [each for each in arrived if each.state != "ignored" and not each.job]
    replies = [each for each in tx.find(Outgoing, worker=worker.id, made=period, state="sent") if each.kind == "reply"]
    readable = [reply for reply in replies if _may_read(tx, reader, reply)]
    days = {row.period: row for row in tx.find(Usage, holder=worker.id, client=ALL_CLIENTS) if len(row.period) == 10}
    learned = [each for each in tx.find(Lesson, keeper=worker.id) if each.address.time > since]
    shown = [lesson.text for lesson in learned if lessons.seen_by(tx, reader, lesson)][:LESSONS]
    named = dict(_outsiders(tx, readable).most_common(OUTSIDERS))
    samples = _samples(tx, readable, seed=f"{worker.id}{since}")
    answered = {reply.request for reply in replies if reply.citations and not reply.found_nothing}
    return Pack(
        worker=workers.view(tx, caller, worker),
        since=since,
        requests=len(asked),
        askers=len({request.sender for request in asked}),
        answered=len(answered),
        found_nothing=len({reply.request for reply in replies if reply.found_nothing} - answered),
        weeks=_weeks(since.date(), asked, days),
        spend=_spend(days, since.date(), clock.now().date()),
        spend_before=_spend(days, (since - (clock.now() - since)).date(), since.date() - timedelta(days=1)),
        outsiders=named,
        unnamed_outsiders=len(_outsiders(tx, replies).keys() - named.keys()),
        refusals=_refusals(tx, worker, arrived, period),
        approvals=dict(Counter(map(_outcome, tx.find(Approval, worker=worker.id, made=period))).most_common()),
        unused_places=_unused_places(tx, worker, replies),
        copied_messages_learned=sum(each.verified and each.reason == "only-copied" for each in arrived),
        lessons=shown,
        other_lessons=len(learned) - len(shown),
        good_ratings=sum(reply.rating.good for reply in replies if reply.rating),
        bad_ratings=sum(not reply.rating.good for reply in replies if reply.rating),
        samples=samples,
        other_replies=len(replies) - len(samples),
    )


def _may_read(tx: Transaction, reader: Reader, reply: Outgoing) -> bool:
    """Tell whether a reviewer may read a reply. A rating opens a private turn, but no wall and no source."""
    conversation = tx.need(Conversation, reply.conversation or "")
    client = conversations.client_of(tx, conversation)
    if (client and client not in reader.clients) or not set(reply.names_clients) <= reader.clients:
        return False
    shown = transcripts.shows_reply(tx, reader, conversation, reply) or ratings.opens_to(tx, reader, reply)
    return shown and materials.sees_all(tx, reader, reply.sources) and may_hear_tools([reader], reply.tool_places)


def _samples(tx: Transaction, readable: list[Outgoing], seed: str) -> list[Sample]:
    """Choose replies to review: complaints first, and then by lot, so that more than the best work is read."""
    drawn = random.Random(seed).sample(readable, len(readable))
    chosen = sorted(drawn, key=lambda reply: reply.rating is None or reply.rating.good)[:SAMPLES]
    requests = tx.get_many(Request, (reply.request or "" for reply in chosen))
    samples = [
        Sample(
            id=reply.id,
            time=reply.made,
            client=tx.need(Place, reply.client).name if reply.client else None,
            asker=requests[reply.request or ""].sender,
            question=requests[reply.request or ""].text,
            answer=reply.text,
            sources=list(reply.citations),
            rating=reply.rating,
        )
        for reply in chosen
    ]
    return sorted(samples, key=lambda sample: (sample.client or "", sample.time))


def _outsiders(tx: Transaction, replies: list[Outgoing]) -> Counter[str]:
    written = Counter(recipient for reply in replies for recipient in reply.recipients if recipient != UNLISTED)
    inside = {email for email in written if all(each.is_colleague for each in readers_at(tx, [email]))}
    return Counter({email: count for email, count in written.items() if email not in inside})


def _refusals(tx: Transaction, worker: Worker, arrived: list[Request], period: Between) -> dict[str, int]:
    rules = Counter(each.reason for each in arrived if each.state in ("ignored", "held", "failed"))
    del rules["only-copied"]
    rules.update(
        str(e.details["rule"]) for e in tx.find(AuditEntry, actor=worker.id, time=period) if "rule" in e.details
    )
    return dict(rules.most_common())


def _outcome(approval: Approval) -> str:
    if approval.state in ("approved", "used"):
        return "edited" if approval.edited else "approved"
    return {"failed": "had no approver", "void": "withdrawn"}.get(approval.state, approval.state)


def _unused_places(tx: Transaction, worker: Worker, replies: list[Outgoing]) -> list[str]:
    cited = {citation.space for reply in replies for citation in reply.citations}
    used = tx.get_many(Place, {link.end for link in tx.neighbours(cited, LINKED_TO)})
    teams = tx.reach((id for id, place in used.items() if place.client is None), [WORKS_ON], "in")
    assigned = places.joined_by(tx, worker.id)
    # A client's place holds no space of its own, yet may be what assigns the worker to that client.
    needed = {*used, *teams, *(reply.client for reply in replies if reply.citations)}
    return sorted(place.name for id, place in assigned.items() if id not in needed)


def _weeks(first: date, asked: list[Request], days: dict[str, Usage]) -> list[Week]:
    received = Counter(str(request.stored.date()) for request in asked)
    weeks = []
    for offset in range(0, (clock.now().date() - first).days + 1, 7):
        start = first + timedelta(days=offset)
        week = [str(start + timedelta(days=day)) for day in range(7)]
        calls, requests = sum(days[day].calls for day in week if day in days), sum(received[day] for day in week)
        weeks.append(
            Week(start=start, requests=requests, calls=calls, spend=_spend(days, start, start + timedelta(days=6)))
        )
    return weeks


def _spend(days: dict[str, Usage], first: date, last: date) -> Decimal:
    return ledger.dollars(sum(row.cost for day, row in days.items() if str(first) <= day <= str(last)))
