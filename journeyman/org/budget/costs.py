"""Reporting what was spent, and setting the limits of connectors and the extractor."""

from collections import defaultdict
from collections.abc import Callable
from decimal import Decimal

from journeyman import clock
from journeyman.graph.records.feeds import Connector
from journeyman.graph.records.limits import ALL_CLIENTS, Usage
from journeyman.graph.records.mail import Mailbox
from journeyman.graph.records.org import Place
from journeyman.graph.records.teams import TeamsBot
from journeyman.graph.records.values import Value
from journeyman.graph.records.workers import Worker
from journeyman.graph.store import Transaction
from journeyman.org.access.readers import reader_for
from journeyman.org.audit import audit
from journeyman.org.budget import ledger
from journeyman.outcomes import Refused
from journeyman.policy.authority import Caller, is_a, is_admin, is_admin_in_person
from journeyman.policy.verdict import enforce

EXTRACTOR = "extractor"
QUESTIONS = "questions"
"""Pays for the model's wording of what people ask directly."""


class CostLine(Value):
    name: str
    calls: int
    spend: Decimal


class Costs(Value):
    month: str
    by_worker: list[CostLine]
    by_client: list[CostLine]


class Limit(Value):
    id: str
    name: str
    calls_today: int
    call_limit: int
    spend_this_month: Decimal
    spend_limit: Decimal


def report(tx: Transaction, caller: Caller, month: str | None) -> Costs:
    """Report a month's costs: all of them for an admin, and their own workers' for a master or backup."""
    enforce(is_a(caller, "person"))
    month = month or f"{clock.now():%Y-%m}"
    rows = [row for row in tx.find(Usage, period=month) if row.client != ALL_CLIENTS]
    workers = tx.get_many(Worker, {row.holder for row in rows})
    if not caller.admin:
        own = {id for id, worker in workers.items() if caller.id in (worker.master, worker.backup)}
        rows = [row for row in rows if row.holder in own]
    names = _other_actors(tx) | {id: worker.name for id, worker in workers.items()}
    known = {row.client for row in rows if row.client} if caller.admin else reader_for(tx, caller).clients
    clients = {None: "(no client)"} | {id: client.name for id, client in tx.get_many(Place, known).items()}
    return Costs(
        month=month,
        by_worker=_summed(rows, lambda row: names.get(row.holder, row.holder)),
        by_client=_summed(rows, lambda row: clients.get(row.client, "(clients that you aren't assigned to)")),
    )


def limits(tx: Transaction, caller: Caller, *, workers: bool = True) -> list[Limit]:
    enforce(is_admin(caller))
    found = tx.find(Worker, order="key") if workers else []
    working = {worker.id: worker.name for worker in found if worker.state != "retired"}
    return [_limit(tx, id, name) for id, name in (_other_actors(tx) | working).items()]


def set_limit(tx: Transaction, caller: Caller, id: str, spend: Decimal | None, calls: int | None) -> Limit:
    enforce(is_admin_in_person(caller))
    name = _other_actors(tx).get(id)
    if name is None:
        remedy = "Give an ID from `journeyman limit list`. For a worker, use `journeyman worker set`."
        raise Refused("unknown-actor", f"{id} is neither a connector nor the extractor.", remedy)
    before = ledger.limits_of(tx, id)
    tx.put(
        before.but(spend_limit=before.spend_limit if spend is None else spend, call_limit=calls or before.call_limit)
    )
    ledger.limits_changed(tx, id)
    audit.record(tx, caller.id, "limit.set", id)
    return _limit(tx, id, name)


def _limit(tx: Transaction, id: str, name: str) -> Limit:
    budget = ledger.budget_of(tx, id)
    return Limit(
        id=id,
        name=name,
        calls_today=budget.calls,
        call_limit=budget.call_limit,
        spend_this_month=ledger.dollars(budget.spent),
        spend_limit=ledger.limits_of(tx, id).spend_limit,
    )


def _other_actors(tx: Transaction) -> dict[str, str]:
    boxes = {box.id: f"connector {box.label}" for box in tx.find(Mailbox)}
    bots = {bot.id: f"connector Teams {bot.app_id}" for bot in tx.find(TeamsBot)}
    boxes |= {each.id: f"connector {each.platform if each.person else each.name}" for each in tx.find(Connector)}
    return {EXTRACTOR: EXTRACTOR, QUESTIONS: "people's own questions"} | boxes | bots


def _summed(rows: list[Usage], name_of: Callable[[Usage], str]) -> list[CostLine]:
    groups = defaultdict(list)
    for row in rows:
        groups[name_of(row)].append(row)
    return [
        CostLine(name=name, calls=sum(row.calls for row in group), spend=ledger.dollars(sum(row.cost for row in group)))
        for name, group in sorted(groups.items())
    ]
