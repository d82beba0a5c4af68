"""Permission to call a chat model: the most that it can cost is reserved first, and its true cost settled after."""

from journeyman import clock
from journeyman.graph.ids import stable_id
from journeyman.graph.records.knowledge import ModelApproval
from journeyman.graph.records.limits import EVERYTHING
from journeyman.graph.records.values import Value
from journeyman.graph.store import Transaction
from journeyman.inference.tokens import Tokens
from journeyman.org.audit import audit
from journeyman.org.budget import ledger
from journeyman.org.budget.costs import QUESTIONS
from journeyman.org.workers import worker_state
from journeyman.outcomes import Refused
from journeyman.policy.authority import Caller, is_a, is_admin, is_admin_in_person
from journeyman.policy.verdict import enforce
from journeyman.settings import ChatModel


class ModelView(Value):
    name: str
    url: str
    local: bool
    allowed: bool


def show(tx: Transaction, caller: Caller, model: ChatModel | None) -> ModelView:
    enforce(is_admin(caller))
    model = _set(model)
    return ModelView(name=model.name, url=model.url, local=model.local, allowed=is_allowed(tx, model))


def approve(tx: Transaction, caller: Caller, model: ChatModel | None, approved: bool) -> ModelView:
    """Give or withdraw approval for this model at this address. It holds for no other that the operator sets later."""
    enforce(is_admin_in_person(caller))
    id = _approval(_set(model))
    tx.delete([id])
    if approved:
        tx.put(ModelApproval(id=id, by=caller.id, time=clock.now()))
    audit.record(tx, caller.id, "model.approve" if approved else "model.withdraw", id)
    return show(tx, caller, model)


def is_allowed(tx: Transaction, model: ChatModel) -> bool:
    return model.local or tx.get(ModelApproval, _approval(model)) is not None


def reserve(
    tx: Transaction, caller: Caller, call: str, model: ChatModel | None, client: str | None, most: Tokens
) -> Refused | None:
    """Reserve a call's cost under a name unique to the caller. A refusal is returned, so that its record is kept."""
    holder = _payer(caller)
    if worker_state.stop_on(tx, EVERYTHING) or worker_state.stop_on(tx, client):
        return Refused("kill-switch", "This work is stopped.", "Ask an admin to resume it.")
    if is_allowed(tx, _set(model)):
        refusal = ledger.reserve(tx, holder, _work(caller, call), client, 1, _cost(model, most), caller.credential)
    else:
        refusal = Refused(
            "model-approval", "The chat model isn't local.", "Ask an admin for `journeyman model approve`."
        )
    if refusal:
        audit.record(tx, caller.id, "model.refuse", holder, rule=refusal.rule)
    return refusal


def settle(tx: Transaction, caller: Caller, call: str, model: ChatModel | None, used: Tokens | None) -> None:
    """Settle a call's cost. `used` is None for a call that never reached the model."""
    _payer(caller)
    ledger.settle(tx, _work(caller, call), 1 if used else 0, _cost(model, used) if used else 0)


def _payer(caller: Caller) -> str:
    if caller.person:
        return QUESTIONS
    if caller.worker is None:
        enforce(is_a(caller, "extractor"))
    return caller.worker or caller.id


def _approval(model: ChatModel) -> str:
    return stable_id("ma", model.url, model.name)


def _work(caller: Caller, call: str) -> str:
    return stable_id("mc", caller.credential, call)


def _cost(model: ChatModel | None, tokens: Tokens) -> int:
    model = _set(model)
    return ledger.cost_of(tokens.read, tokens.written, model.input_price, model.output_price)


def _set(model: ChatModel | None) -> ChatModel:
    if model is None:
        raise Refused("no-model", "No chat model is set.", "Set `chat_model` in the server's settings.")
    return model
