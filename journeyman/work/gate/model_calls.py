"""Permission to call a chat model: the most that it can cost is reserved first, and its true cost settled after."""

from journeyman import clock
from journeyman.graph.ids import stable_id
from journeyman.graph.records.chat_models import ModelSetback
from journeyman.graph.records.conversations import Conversation, Request
from journeyman.graph.records.limits import EVERYTHING
from journeyman.graph.store import Transaction
from journeyman.inference.named_models import NamedModel
from journeyman.inference.tokens import Tokens, cost_of, highest_cost
from journeyman.mailbox.conversations import conversations
from journeyman.org.audit import audit
from journeyman.org.budget import ledger
from journeyman.org.budget.costs import QUESTIONS
from journeyman.org.chat_models import lineups, local_only
from journeyman.org.chat_models.lineups import Lineups
from journeyman.org.chat_models.local_only import Contents
from journeyman.org.workers import worker_state
from journeyman.outcomes import Refused
from journeyman.policy.authority import Caller, is_a
from journeyman.policy.model_use import USING_A_MODEL, ModelUse
from journeyman.policy.verdict import enforce, verdict
from journeyman.settings import ChatModel


def reserve(
    tx: Transaction,
    caller: Caller,
    server: ChatModel | None,
    call: str,
    client: str | None,
    most: Tokens,
    model: str | None,
    contents: Contents,
) -> Refused | None:
    """Reserve a call's cost under a name unique to the caller. A refusal is returned, so that its record is kept."""
    holder = _payer(caller)
    if worker_state.stop_on(tx, EVERYTHING) or worker_state.stop_on(tx, client):
        return Refused("kill-switch", "This work is stopped.", "Ask an admin to resume it.")
    lineup = Lineups(tx, server).of(holder)
    if (wanted := _among(lineup, model)) is None:
        return Refused("model-changed", "My chat model has just been changed.", "Try again.")
    restricted = _is_restricted(tx, caller, client, contents)
    verdicts = {
        each.id: verdict(
            USING_A_MODEL, ModelUse(each.settings.local, lineups.is_approved(tx, each.settings), restricted)
        )
        for each in lineup
    }
    if verdicts[wanted.id] and not all(verdicts.values()):
        return verdicts[wanted.id]  # the other model takes the call, so there is nothing to audit
    cost = highest_cost(wanted.settings, most)
    refusal = verdicts[wanted.id] or ledger.reserve(tx, holder, _work(caller, call), client, 1, cost, caller.credential)
    if refusal:
        audit.record(tx, caller.id, "model.refuse", holder, rule=refusal.rule)
    return refusal


def settle(
    tx: Transaction,
    caller: Caller,
    server: ChatModel | None,
    call: str,
    used: Tokens | None,
    model: str | None,
    cause: str,
) -> int:
    """Settle a call's cost, and return it. `used` is None where the model did no work, and `cause` is why it failed."""
    holder, known, work = _payer(caller), Lineups(tx, server), _work(caller, call)
    called, reserved = _among((*known.of(holder), *known.models.values()), model), ledger.reservation_for(tx, work)
    if called is None:  # it was removed meanwhile, with its prices
        cost = reserved.cost if reserved and used else 0
    else:
        cost = cost_of(called.settings, used) if used else 0
        if reserved and (used or cause):
            _note_outcome(tx, called, cause)
    ledger.settle(tx, work, 1 if used else 0, cost)
    return cost


def _note_outcome(tx: Transaction, model: NamedModel, cause: str) -> None:
    id = lineups.setback_id(model)
    tx.delete([id])
    if cause:
        tx.put(ModelSetback(id=id, time=clock.now(), cause=cause))


def _among(models: tuple[NamedModel, ...], id: str | None) -> NamedModel | None:
    return next((each for each in models if id in (each.id, None)), None)


def _is_restricted(tx: Transaction, caller: Caller, client: str | None, contents: Contents) -> bool:
    """Go by what the caller says, and also by the request that a worker has in hand, whatever it says."""
    if not (restricted := local_only.restricted_clients(tx)):
        return False
    clients, held = {client}, [contents]
    in_hand = tx.find(Request, holder=caller.credential)
    # A part that was handed on is worded from the request that it came from.
    wholes = tx.get_many(Request, {id for each in in_hand for id in (each.parent, each.root) if id})
    for request in (*in_hand, *wholes.values()):
        if conversation := tx.get(Conversation, request.conversation or ""):
            clients |= {conversations.client_of(tx, conversation), conversations.bound_to(tx, conversation)}
        clients.add(request.carries)
        enclosed = (part for each in request.enclosed for part in (each.name, each.text))
        held.append(Contents(request.read, "\n".join([request.subject, request.text, *enclosed])))
    return not restricted.isdisjoint(clients | local_only.clients_in(tx, held))


def _payer(caller: Caller) -> str:
    if caller.person:
        return QUESTIONS
    if caller.worker is None:
        enforce(is_a(caller, "extractor"))
    return caller.worker or caller.id


def _work(caller: Caller, call: str) -> str:
    return stable_id("mc", caller.credential, call)
