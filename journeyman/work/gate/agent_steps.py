"""The gate's part in a tool loop: what it starts from, the record of its steps, and waiting for a model."""

from datetime import timedelta

from journeyman import clock
from journeyman.graph.records.conversations import QUOTED, Request
from journeyman.graph.records.jobs import Step
from journeyman.graph.records.leases import Lease
from journeyman.graph.records.tools import ToolCall
from journeyman.graph.records.workers import Worker
from journeyman.graph.store import Transaction
from journeyman.mailbox.inbound import holds
from journeyman.org.access import client_names
from journeyman.org.access.client_names import places_named
from journeyman.org.roles import roles
from journeyman.org.workers import leases
from journeyman.outcomes import Refused
from journeyman.policy.authority import Caller
from journeyman.policy.instructing import USING
from journeyman.policy.seeing import Audience
from journeyman.policy.verdict import verdict
from journeyman.work.ability import every_ability
from journeyman.work.gate import ability_calls, requests, steps, tool_calls
from journeyman.work.messages import AgentSetup, RecalledStep

MOST_STEPS = 10
RETRY_EVERY, LONGEST_WAIT = timedelta(minutes=2), timedelta(hours=1)


def set_up(tx: Transaction, caller: Caller, lease: Lease) -> AgentSetup:
    """Return what a tool loop starts from. It keeps to the client that the message names."""
    worker, request = requests.claimed(tx, caller, lease)
    audience = requests.audience_of(tx, worker, request, alone=False)
    clients = {place.client for place in places_named(tx, audience, request.text)}
    if audience.bound_to is None and len(clients) == 1:
        request = tx.put(request.but(carries=clients.pop()))
        audience = requests.audience_of(tx, worker, request, alone=False)
    return AgentSetup(
        purpose=worker.purpose,
        instructions=_instructions_for(tx, worker, audience),
        subject="" if request.parents else request.subject,
        attachments=sum(each.name != QUOTED for each in request.enclosed),
        abilities=[
            name
            for name, kind in every_ability().items()
            if kind.is_tool and not verdict(USING, ability_calls.use_of(tx, kind, request))
        ],
        outside=[
            each.tool.model_copy(update={"name": each.alias})
            for each in tool_calls.granted(tx, worker, request, audience)
        ],
    )


def recall(tx: Transaction, caller: Caller, lease: Lease, number: int, digest: str) -> RecalledStep:
    """Return the model's recorded response to this very prompt, or else permission to ask it."""
    request = tx.put(leases.renewed(requests.claimed(tx, caller, lease)[1]))
    if kept := steps.recall(tx, steps.id_for(request, "model", digest)):
        return RecalledStep(kept, request.carries)
    if number > MOST_STEPS:
        raise Refused("too-many-steps", f"I stopped after {MOST_STEPS} steps.", "Ask for one part at a time.")
    taken = {step.name for step in tx.find(Step, request=request.id)}
    # This step was taken with another prompt. Going on from here, a model could do the same thing in other words.
    if _name(number) in taken and _has_acted(tx, request, taken):
        raise Refused(
            "started-over", "What I was working from changed after I had acted, so I stopped.", "Ask for what is left."
        )
    return RecalledStep(None, request.carries)


def record(tx: Transaction, caller: Caller, lease: Lease, number: int, digest: str, response: str) -> None:
    request = requests.claimed(tx, caller, lease)[1]
    id = steps.id_for(request, "model", digest)
    if steps.recall(tx, id) != response and number in (numbers := _numbers(tx, request)):
        # It started over before it had acted, so the steps of its old path count no more.
        tx.delete(step for later, step in numbers.items() if later >= number)
    steps.record(tx, id, request, _name(number), response)


def wait_for_model(tx: Transaction, caller: Caller, lease: Lease) -> bool:
    """Put a request aside until the model is back, and tell the asker once. Return False if it has waited too long."""
    worker, request = requests.claimed(tx, caller, lease)
    if (outage := tx.get(Step, id := steps.id_for(request, "outage"))) is None:
        steps.record(tx, id, request, "outage", "")
        words = "can't reach its chat model, so your message is waiting. It will try again for an hour"
        holds.tell_sender(tx, worker, request, holds.Hold("model-down", request.id, words))
    elif clock.now() - outage.time >= LONGEST_WAIT:
        return False
    requests.put_aside(tx, request, RETRY_EVERY)
    return True


def account(tx: Transaction, caller: Caller, lease: Lease) -> list[str]:
    return tool_calls.account(tx, requests.claimed(tx, caller, lease)[1])


def _name(number: int) -> str:
    return f"model {number}"


def _numbers(tx: Transaction, request: Request) -> dict[int, str]:
    ids = {step.name: step.id for step in tx.find(Step, request=request.id)}
    return {number: ids[_name(number)] for number in range(1, MOST_STEPS + 1) if _name(number) in ids}


def _has_acted(tx: Transaction, request: Request, taken: set[str]) -> bool:
    calls = tx.find(ToolCall, request=request.id)
    changed = any(each.changes_things and each.state != "not-made" for each in calls)
    return changed or any(kind.effect == "acts" and name in taken for name, kind in every_ability().items())


def _instructions_for(tx: Transaction, worker: Worker, audience: Audience) -> str:
    """Give outsiders only the role's, and leave out lines that name a client: a model can be made to recite them."""
    role, is_inside = roles.of(tx, worker), all(reader.is_colleague for reader in audience.readers)
    lines = [*(role.instructions.splitlines() if role else ()), *worker.instructions.splitlines() * is_inside]
    walled = client_names.walled_places(tx) if lines else []
    return "\n".join(line for line in lines if not client_names.named_in(line, walled))
