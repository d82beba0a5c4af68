"""A worker's own tests: the questions that it was corrected on, asked again when its model or instructions change."""

from datetime import datetime
from typing import Literal

from pydantic import Field

from journeyman.graph.ids import stable_id
from journeyman.graph.records.answers import OwnTests, VerifiedAnswer
from journeyman.graph.records.conversations import Request
from journeyman.graph.records.memory import DERIVED_FROM, Source
from journeyman.graph.records.org import Person, Place
from journeyman.graph.records.values import Value
from journeyman.graph.records.workers import Worker
from journeyman.graph.store import Link, Transaction
from journeyman.mailbox.feedback import answer_notices
from journeyman.mailbox.outbound import notices
from journeyman.memory.erasure import forgetting
from journeyman.org.access import materials
from journeyman.org.access.readers import as_reader, reader_for
from journeyman.org.audit import audit
from journeyman.org.chat_models.lineups import Lineups
from journeyman.org.roles import roles
from journeyman.org.workers import worker_state, workers
from journeyman.oversight import dry_runs
from journeyman.policy.authority import Caller
from journeyman.settings import ChatModel

MOST_RUN = 50
"""The newest so many are run, since each counts toward the worker's limits."""

Result = Literal["not run", "running", "passed", "failed"]


class OwnTest(Value):
    answer: str = Field(description="The ID of the verified answer")
    source: str
    question: str
    expected: str
    result: Result
    time: datetime | None
    run: dry_runs.DryRun | None


class Results(Value):
    tests: list[OwnTest]
    others: dict[Result, int] = Field(description="The results of those whose answers the caller may not see")


def listing(tx: Transaction, caller: Caller, name: str) -> Results:
    worker, reader = dry_runs.for_its_master(tx, caller, name), reader_for(tx, caller)
    last = tx.get(OwnTests, OwnTests.id_for(worker.id))
    tests, others = [], dict[Result, int]()
    for answer in _of(tx, worker):
        request = tx.get(Request, last.runs.get(answer.id, "")) if last else None
        result, source = _result(tx, answer, request), tx.need(Source, answer.source or "")
        if not materials.sees_all(tx, reader, [source.id]):
            others[result] = others.get(result, 0) + 1
            continue
        words = {"question": source.subject, "expected": source.body, "source": source.id}
        run = request and dry_runs.view(tx, reader, request)
        tests.append(OwnTest(answer=answer.id, result=result, time=request and request.stored, run=run, **words))
    return Results(tests=sorted(tests, key=lambda each: each.result != "failed"), others=others)


def run_now(tx: Transaction, caller: Caller, name: str) -> Results:
    worker = dry_runs.for_its_master(tx, caller, name)
    dry_runs.check_may_run(tx, worker)
    if (last := tx.get(OwnTests, OwnTests.id_for(worker.id))) and not last.running:
        _start(tx, last, worker, caller.id)
    return listing(tx, caller, name)


def any_due(tx: Transaction, server: ChatModel | None) -> bool:
    return bool(_changed(tx, server) or _finished(tx))


def run_due(tx: Transaction, server: ChatModel | None) -> None:
    """Report on the runs that have ended, and start one for each worker that has changed since its last."""
    for last in _finished(tx):
        _report(tx, tx.put(last.but(running=False)))
    for last, worker, setup in _changed(tx, server):
        after = tx.put(last.but(setup=setup))
        if last.setup:
            _start(tx, after, worker, audit.SYSTEM)


def _changed(tx: Transaction, server: ChatModel | None) -> list[tuple[OwnTests, Worker, str]]:
    if not (idle := tx.find(OwnTests, running=False)):
        return []
    lineups, known, found = Lineups(tx, server), tx.get_many(Worker, (each.worker for each in idle)), []
    for last in idle:
        worker = known[last.worker]
        role, models = roles.of(tx, worker), [(each.id, each.edition) for each in lineups.of(worker.id)]
        setup = stable_id("su", models, worker.purpose, worker.instructions, role and role.instructions)
        if setup != last.setup and worker_state.state_of(tx, worker) == "active":
            found.append((last, worker, setup))
    return found


def _finished(tx: Transaction) -> list[OwnTests]:
    running = tx.find(OwnTests, running=True)
    waiting = {
        id for each in running for id, run in tx.get_many(Request, each.runs.values()).items() if run.state == "waiting"
    }
    return [each for each in running if waiting.isdisjoint(each.runs.values())]


def _start(tx: Transaction, last: OwnTests, worker: Worker, by: str) -> None:
    """Ask each question in the name of someone who answers for its verified answer, and so may see it."""
    for request in tx.get_many(Request, last.runs.values()).values():
        forgetting.blank_request(tx, request)
    runs = {}
    for answer in _of(tx, worker)[:MOST_RUN]:
        source, people = tx.need(Source, answer.source or ""), answer_notices.responsible(tx, answer)
        seeing = [
            each
            for each in tx.get_many(Person, people).values()
            if materials.sees_all(tx, as_reader(tx, each), [source.id])
        ]
        for asker in sorted(seeing, key=lambda each: each.id != answer.verifier)[:1]:
            request = dry_runs.queue(tx, worker, asker, source.subject, tx.need(Place, answer.place).client)
            tx.link([Link(request.id, DERIVED_FROM, source.id)])
            runs[answer.id] = request.id
    tx.put(last.but(runs=runs, running=True))
    audit.record(tx, by, "worker.test", worker.id, tests=len(runs))


def _report(tx: Transaction, last: OwnTests) -> None:
    worker = tx.need(Worker, last.worker)
    run = [each for each in _of(tx, worker) if each.id in last.runs]
    if failed := sum(_result(tx, each, tx.get(Request, last.runs[each.id])) == "failed" for each in run):
        name, master = workers.display_name(worker), worker_state.answering_for(tx, worker)
        text = (
            f"{name} was asked again the questions that it had been corrected on, and failed {failed} of {len(run)}. "
            "In the console, its Try it tab has each reply and how it came to that."
        )
        page, subject = f"/workers/{worker.id}/try", f"{name} fails {failed} of its own tests"
        notices.tell(tx, ("own-tests", last.version), worker, [master.id], subject, text, page=page)


def _of(tx: Transaction, worker: Worker) -> list[VerifiedAnswer]:
    """List the verified answers that are a worker's tests, newest first. One that it may not see is none."""
    own = [each for each in tx.find(VerifiedAnswer, state="verified") if worker.id in each.workers]
    seen = [each for each in own if materials.sees_all(tx, as_reader(tx, worker), [each.source or ""])]
    return sorted(seen, key=lambda each: each.made, reverse=True)


def _result(tx: Transaction, answer: VerifiedAnswer, request: Request | None) -> Result:
    if request is None or request.state == "ignored":
        return "not run"
    if request.state == "waiting":
        return "running"
    said = dry_runs.reply_to(tx, request)
    gives_it = said and said.outcome == "answered" and any(each.id == answer.source for each in said.citations)
    return "passed" if gives_it else "failed"
