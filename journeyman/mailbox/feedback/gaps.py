"""Keeps the questions that workers could not answer, and lists them as gaps, grouped by meaning."""

from collections import defaultdict
from collections.abc import Iterable
from datetime import UTC, datetime, time, timedelta

from pydantic import Field

from journeyman import clock
from journeyman.graph.ids import stable_id
from journeyman.graph.records.answers import Unanswered
from journeyman.graph.records.conversations import Request
from journeyman.graph.records.org import Place
from journeyman.graph.records.values import Value
from journeyman.graph.records.workers import Worker
from journeyman.graph.store import Between, OneOf, Transaction
from journeyman.mailbox.conversations import named_clients
from journeyman.mailbox.feedback import access
from journeyman.mailbox.outbound import notices
from journeyman.org import places
from journeyman.org.access.readers import as_reader, reader_for
from journeyman.org.audit import audit
from journeyman.org.workers import worker_state, workers
from journeyman.outcomes import Refused
from journeyman.policy.authority import Caller, is_a
from journeyman.policy.seeing import Reader
from journeyman.policy.verdict import enforce

KEPT = timedelta(days=90)
MOST_WORDINGS = 5
OFTEN = 3
"""How often a private question must have been asked for its bare count to be worth a mail."""
REPORTED_AT = time(7, tzinfo=UTC)


class Gap(Value):
    id: str
    question: str
    wordings: list[str] = Field(description="Other words in which it was asked")
    count: int = Field(description="How often it was asked, in private too")
    askers: int
    last_asked: datetime
    workers: list[str]
    client: str | None


class Gaps(Value):
    gaps: list[Gap]
    private: list[int] = Field(description="For each gap whose words the caller may not see, how often it was asked")


def note(tx: Transaction, request: Request, client: str | None) -> None:
    """Keep the questions of a finished request that got no clear answer."""
    tx.delete(each.id for each in tx.find(Unanswered, request=request.id))
    now = clock.now()
    monday = datetime.combine(now.date() + timedelta(days=7 - now.weekday()), REPORTED_AT)
    for number, question in enumerate(request.questions):
        if question.outcome in ("empty", "unsure"):
            about = client or min(named_clients.in_request(tx, request), default=None)
            fields = {"worker": request.worker, "request": request.id, "number": number, "client": about}
            id = stable_id("un", request.id, number)
            tx.put(Unanswered.model_validate({"id": id, "time": now, "report_due": monday} | fields))


def passed_on(tx: Transaction, conversation: str, question: str, person: str) -> None:
    """Record that an asker has agreed to have a question of this conversation passed on."""
    asked = {each.id: each for each in tx.find(Request, conversation=conversation, order="-stored", limit=10)}
    for each in tx.find(Unanswered, request=OneOf(asked)):
        if words_of(each, asked[each.request]) == question:
            tx.put(each.but(passed_to=person))
            audit.record(tx, each.worker, "question.pass", each.request, to=person)


def close_passed_on(tx: Transaction, person: str, question: str) -> None:
    """Close the gaps of a question that was passed on to this person, who has now shared an answer."""
    theirs = [each for each in recent(tx) if each.passed_to == person]
    for each in theirs:
        if words_of(each, tx.need(Request, each.request)) == question:
            tx.delete([each.id, *(other.id for other in members(tx, each.gap))])


def words_of(unanswered: Unanswered, request: Request) -> str:
    return next((each.text for each in request.questions[unanswered.number :]), "")


def recent(tx: Transaction, worker_ids: Iterable[str] | None = None) -> list[Unanswered]:
    whose = Between() if worker_ids is None else OneOf(set(worker_ids))
    return tx.find(Unanswered, worker=whose, time=Between(after=clock.now() - KEPT), order="time")


def members(tx: Transaction, gap: str | None) -> list[Unanswered]:
    return tx.find(Unanswered, gap=gap, order="time") if gap else []


def listing(tx: Transaction, caller: Caller, worker: str | None = None) -> Gaps:
    """List the gaps of the workers that the caller looks after, or whose places they lead. The commonest is first."""
    enforce(is_a(caller, "person"))
    reader = reader_for(tx, caller)
    return as_seen(tx, reader, _in_care(tx, reader, recent(tx, [workers.named(tx, worker).id] if worker else None)))


def as_seen(tx: Transaction, reader: Reader, unanswered: list[Unanswered]) -> Gaps:
    requests, grouped = tx.get_many(Request, (each.request for each in unanswered)), defaultdict(list)
    for each in unanswered:
        grouped[each.gap or each.id].append(each)
    shown, private = [], []
    for id, group in grouped.items():
        open_to_them = [each for each in group if access.may_read_question(tx, reader, each, requests[each.request])]
        if not open_to_them:
            private.append(len(group))
            continue
        first, *others = dict.fromkeys(words_of(each, requests[each.request]) for each in open_to_them)
        gap = Gap(
            id=id,
            question=first,
            wordings=others[:MOST_WORDINGS],
            count=len(group),
            askers=len({requests[each.request].sender for each in group}),
            last_asked=group[-1].time,
            workers=sorted(each.name for each in tx.get_many(Worker, {each.worker for each in group}).values()),
            client=tx.need(Place, client).name if (client := open_to_them[0].client) else None,
        )
        shown.append(gap)
    shown.sort(key=lambda gap: (gap.count, gap.last_asked), reverse=True)
    return Gaps(gaps=shown, private=sorted(private, reverse=True))


def show(tx: Transaction, caller: Caller, id: str) -> tuple[Gap, list[Unanswered]]:
    """Return a gap whose words the caller may see, with those of its questions that are in their care."""
    enforce(is_a(caller, "person"))
    reader = reader_for(tx, caller)
    group = _in_care(tx, reader, members(tx, id))
    for gap in as_seen(tx, reader, group).gaps:
        return gap, group
    raise Refused("unknown-gap", f"You know of no gap {id}.", "See `journeyman gap list`.")


def dismiss(tx: Transaction, caller: Caller, id: str) -> None:
    tx.delete([each.id for each in show(tx, caller, id)[1]])
    audit.record(tx, caller.id, "gap.dismiss", id)


def any_due(tx: Transaction) -> bool:
    return bool(_to_report(tx, 1) or _too_old(tx, 1))


def run_due(tx: Transaction) -> None:
    """Send the master of each worker with new gaps one mail for the week, and let old questions go."""
    tx.delete(each.id for each in _too_old(tx, 500))
    due = _to_report(tx, 500)
    tx.put_many([each.but(report_due=None) for each in due])
    for worker in tx.get_many(Worker, {each.worker for each in due}).values():
        name, master = workers.display_name(worker), worker_state.answering_for(tx, worker)
        seen = as_seen(tx, as_reader(tx, master), recent(tx, [worker.id]))
        if worker.state != "retired" and (seen.gaps or max(seen.private, default=0) >= OFTEN):
            text = f"{name} had no clear answer to some questions. Answer one in the console, and all who ask get it."
            week, subject = clock.now().isocalendar()[:2], f"What {name} could not answer"
            notices.tell(tx, ("gaps", week), worker, [master.id], subject, text, page="/gaps", shows=worker.id)


def _to_report(tx: Transaction, limit: int) -> list[Unanswered]:
    return tx.find(Unanswered, report_due=Between(until=clock.now()), order="report_due", limit=limit)


def _too_old(tx: Transaction, limit: int) -> list[Unanswered]:
    return tx.find(Unanswered, time=Between(until=clock.now() - KEPT), order="time", limit=limit)


def _in_care(tx: Transaction, reader: Reader, unanswered: list[Unanswered]) -> list[Unanswered]:
    """Keep a reviewer's, who gets counts of walled work too, and those of a lead's places and clients."""
    reviewed, led = set(), set()
    for worker in tx.get_many(Worker, {each.worker for each in unanswered}).values():
        if access.looks_after(tx, reader, worker):
            reviewed.add(worker.id)
        elif reader.id in places.leads_of(tx, as_reader(tx, worker).places):
            led.add(worker.id)
    return [
        each
        for each in unanswered
        if each.worker in reviewed
        or (each.client in {None, *reader.clients} and (each.worker in led or each.passed_to == reader.id))
    ]
