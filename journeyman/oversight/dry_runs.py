"""Putting a question to a worker as a dry run. It is worked on as any request is, but nothing is sent or changed."""

from typing import Annotated, Literal

from pydantic import Field, StringConstraints

from journeyman import clock
from journeyman.graph.ids import new_id
from journeyman.graph.records.conversations import Citation, Outcome, Request
from journeyman.graph.records.org import Person
from journeyman.graph.records.traces import ShownStep
from journeyman.graph.records.values import Value
from journeyman.graph.records.workers import Worker
from journeyman.graph.store import Transaction
from journeyman.mailbox.conversations import conversations, traces
from journeyman.org.access import materials
from journeyman.org.access.readers import reader_for
from journeyman.org.audit import audit
from journeyman.org.budget import ledger
from journeyman.org.workers import worker_state, workers
from journeyman.outcomes import Refused
from journeyman.policy.authority import Caller, is_a, is_admin_or
from journeyman.policy.seeing import Reader
from journeyman.policy.tool_use import may_hear_tools
from journeyman.policy.verdict import enforce
from journeyman.redacting import without_secrets
from journeyman.work.ability import Said
from journeyman.work.gate import steps


class Trial(Value):
    text: Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=2000)]


class DryRun(Value):
    id: str
    state: Literal["waiting", "done", "failed"]
    question: str
    outcome: Outcome | None = None
    text: str = Field(default="", description="The reply. Empty where the worker would send none")
    sources: list[Citation] = []
    trace: list[ShownStep] = []


def start(tx: Transaction, caller: Caller, name: str, trial: Trial) -> DryRun:
    """Queue a dry run in the caller's name, so that it finds only what both they and the worker may see."""
    worker = for_its_master(tx, caller, name)
    check_may_run(tx, worker)
    request = queue(tx, worker, tx.need(Person, caller.id), without_secrets(trial.text))
    audit.record(tx, caller.id, "worker.try", worker.id, request=request.id)
    return view(tx, reader_for(tx, caller), request)


def show(tx: Transaction, caller: Caller, id: str) -> DryRun:
    enforce(is_a(caller, "person"))
    request, reader = tx.get(Request, id), reader_for(tx, caller)
    if request is None or not request.dry_run or request.parent or request.sender not in reader.addresses:
        raise Refused("unknown-dry-run", f"You have made no dry run {id}.", "Use `journeyman worker try`.")
    return view(tx, reader, request)


def for_its_master(tx: Transaction, caller: Caller, name: str) -> Worker:
    enforce(is_a(caller, "person"))
    worker = workers.named(tx, name)
    enforce(is_admin_or(caller, [worker.master, worker.backup], "its master or backup"))
    return worker


def check_may_run(tx: Transaction, worker: Worker) -> None:
    if (state := worker_state.state_of(tx, worker)) != "active":
        raise Refused("kill-switch", f"{worker.name} is {state}, and does no work.", "Try it while it is active.")
    enforce(ledger.refusal_for(tx, worker.id))


def queue(tx: Transaction, worker: Worker, asker: Person, text: str, client: str | None = None) -> Request:
    conversation, now = conversations.start(tx, ""), clock.real_now()
    conversations.bind(tx, conversation, client)
    request = Request(
        id=new_id("rq"),
        worker=worker.id,
        state="waiting",
        due=now,
        ref="",
        sender=asker.email,
        verified=True,
        may_instruct=True,
        received=now,
        stored=clock.now(),
        conversation=conversation.id,
        text=text,
        dry_run=True,
    )
    return tx.put(request)


def reply_to(tx: Transaction, request: Request) -> Said | None:
    kept = steps.recall(tx, steps.id_for(request, "outcome"))
    return Said.model_validate_json(kept) if kept else None


def view(tx: Transaction, reader: Reader, request: Request) -> DryRun:
    """Show a dry run. Its reply and trace are left out if the reader may not see all that they were made from."""
    state = {"waiting": "waiting", "done": "done"}.get(request.state, "failed")
    run, said = (
        DryRun.model_validate({"id": request.id, "state": state, "question": request.text}),
        reply_to(tx, request),
    )
    if said is None:
        return run
    is_open = materials.sees_all(tx, reader, said.sources) and may_hear_tools([reader], said.tool_places)
    trace = traces.of_reply(tx, reader, request)
    if request.sender not in reader.addresses:
        # An own test is asked in a lead's name. What rests on no source, such as a list of reminders, is theirs.
        is_open = is_open and bool(said.sources or said.outcome == "empty") and not any(e.private for e in trace)
    if not (is_open and said.carries in {None, *reader.clients}):
        return run.model_copy(update={"outcome": said.outcome, "text": "You may not see what this was made from."})
    shown = {"text": said.text, "sources": list(said.citations), "trace": trace}
    return run.model_copy(update={"outcome": said.outcome, **shown})
