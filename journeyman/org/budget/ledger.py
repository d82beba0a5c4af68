"""Reserving before a piece of work, and settling after. Each step is one transaction, so nothing can overshoot."""

from collections.abc import Collection
from dataclasses import replace
from datetime import datetime, timedelta
from decimal import Decimal

from journeyman import clock
from journeyman.graph.ids import stable_id
from journeyman.graph.records.limits import ALL_CLIENTS, Allowance, Reservation, Usage
from journeyman.graph.records.workers import Worker
from journeyman.graph.store import OneOf, Transaction
from journeyman.outcomes import Refused, Unavailable
from journeyman.policy.spending import SPENDING, Budget
from journeyman.policy.verdict import verdict

MILLION = 1_000_000
LONGEST_CALL = timedelta(minutes=15)
WARN_AT = Decimal("0.8")
USUAL_ALLOWANCE = Allowance(id="", spend_limit=Decimal(20), call_limit=20_000)


def dollars(cost: int) -> Decimal:
    return (Decimal(cost) / MILLION).quantize(Decimal("0.0001"))


def limits_of(tx: Transaction, holder: str) -> Worker | Allowance:
    return tx.get(Worker, holder) or tx.get(Allowance, f"al_{holder}") or USUAL_ALLOWANCE.but(id=f"al_{holder}")


def budget_of(tx: Transaction, holder: str) -> Budget:
    limits, (day, month) = limits_of(tx, holder), _totals(tx, holder, clock.now())
    return Budget(limits.call_limit, int(limits.spend_limit * MILLION), day.calls, month.cost, month.exhausted)


def refusal_for(tx: Transaction, holder: str) -> Refused | None:
    return verdict(SPENDING, budget_of(tx, holder), 1, 0)


def reserve(
    tx: Transaction, holder: str, work: str, client: str | None, calls: int, cost: int = 0, by: str | None = None
) -> Refused | None:
    """Reserve calls and money for a piece of work. A repeat adds nothing, so a successor takes over after a crash."""
    if tx.get(Reservation, _id(work)):
        return None
    stale = clock.now() - LONGEST_CALL
    _write_off(tx, [each for each in tx.find(Reservation, holder=holder) if each.credential and each.made < stale])
    budget = budget_of(tx, holder)
    if refusal := verdict(SPENDING, budget, calls, cost):
        if refusal.rule == "spend-limit" and budget.spent and not budget.exhausted:
            tx.put(_totals(tx, holder, clock.now())[1].but(exhausted=True))
            _call_duties(tx, holder)
        return refusal
    others = tx.find(Reservation, holder=holder)
    taken = replace(
        budget, calls=budget.calls + sum(r.calls for r in others), spent=budget.spent + sum(r.cost for r in others)
    )
    if refusal := verdict(SPENDING, taken, calls, cost):
        if any(other.credential for other in others) and refusal.rule == "spend-limit":
            raise Unavailable("What is left of the limit is reserved for calls under way.")
        return refusal
    made = clock.now()
    tx.put(Reservation(id=_id(work), holder=holder, client=client, made=made, calls=calls, cost=cost, credential=by))
    return None


def reservation_for(tx: Transaction, work: str) -> Reservation | None:
    return tx.get(Reservation, _id(work))


def settle(tx: Transaction, work: str, calls: int, cost: int = 0, client: str | None = None) -> None:
    if reservation := reservation_for(tx, work):
        tx.delete([reservation.id])
        charge(tx, reservation.holder, client or reservation.client, calls, cost, reservation.made)


def release(tx: Transaction, works: Collection[str]) -> None:
    tx.delete(map(_id, works))


def write_off(tx: Transaction, credentials: Collection[str]) -> None:
    """Charge the most possible for model calls whose actors are gone, since their true cost can't be known."""
    _write_off(tx, tx.find(Reservation, credential=OneOf(credentials)))


def _write_off(tx: Transaction, reservations: list[Reservation]) -> None:
    for lost in reservations:
        tx.delete([lost.id])
        charge(tx, lost.holder, lost.client, lost.calls, lost.cost, lost.made)


def charge(tx: Transaction, holder: str, client: str | None, calls: int, cost: int, when: datetime) -> None:
    before = budget_of(tx, holder)
    rows = [*_totals(tx, holder, when), *_usage(tx, holder, client, f"{when:%Y-%m}")]
    tx.put_many([row.but(calls=row.calls + calls, cost=row.cost + cost) for row in rows])
    if nearly_used(replace(before, calls=before.calls + calls, spent=before.spent + cost)) != nearly_used(before):
        _call_duties(tx, holder)


def nearly_used(budget: Budget) -> tuple[bool, bool]:
    """Tell whether the day's calls, and the month's money, are nearly used up."""
    money = budget.exhausted or (budget.spent > 0 and budget.spent >= WARN_AT * budget.spend_limit)
    return budget.calls >= WARN_AT * budget.call_limit, money


def limits_changed(tx: Transaction, holder: str) -> None:
    month = _totals(tx, holder, clock.now())[1]
    if month.exhausted:
        tx.put(month.but(exhausted=False))


def _call_duties(tx: Transaction, holder: str) -> None:
    if worker := tx.get(Worker, holder):
        tx.put(worker.but(duty_due=clock.now()))


def _totals(tx: Transaction, holder: str, when: datetime) -> list[Usage]:
    return _usage(tx, holder, ALL_CLIENTS, f"{when:%Y-%m-%d}", f"{when:%Y-%m}")


def _usage(tx: Transaction, holder: str, client: str | None, *periods: str) -> list[Usage]:
    ids = {stable_id("us", holder, period, client): period for period in periods}
    stored = tx.get_many(Usage, ids)
    return [stored.get(id) or Usage(id=id, holder=holder, period=period, client=client) for id, period in ids.items()]


def _id(work: str) -> str:
    return f"rs_{work}"
