"""Whom a worker calls for a matter. It is worked out afresh each time, so it follows the walls as they are."""

from collections.abc import Iterable, Mapping
from datetime import timedelta
from typing import NamedTuple

from journeyman.graph.records.org import Person
from journeyman.graph.records.roles import CallRule, Matter
from journeyman.graph.records.workers import Worker
from journeyman.graph.store import Transaction
from journeyman.org import places
from journeyman.org.access.readers import as_reader
from journeyman.org.people import directory
from journeyman.org.roles import roles
from journeyman.org.workers import worker_state

LEADS, MASTER, BACKUP = "leads", "master", "backup"
USUAL_HOURS: dict[Matter, int] = {"urgent": 1, "cancelling": 4, "complaint": 4, "task": 72}
OTHER_HOURS = 24
CLOSE = 0.3
"""How near in meaning to a rule's topic the words must come."""


class Called(NamedTuple):
    people: list[Person]
    """Never empty. The first is the one responsible."""
    within: timedelta


def whom(
    tx: Transaction,
    worker: Worker,
    matter: Matter,
    client: str | None = None,
    closeness: Mapping[str, float] | None = None,
) -> Called:
    """Name the people to call. `closeness` tells how near the request is to each of the role's `topics`.

    For a client's matter they are assigned to that client. Where nobody is, it is whoever answers for the worker.
    """
    fitting = rules_for(tx, worker, matter, closeness)
    hours = next((rule.within_hours for rule in fitting if rule.within_hours), USUAL_HOURS.get(matter, OTHER_HOURS))
    usual = [BACKUP] if matter == "late" else [LEADS, MASTER, BACKUP]
    for who in (*(rule.who for rule in fitting), *usual):
        named = people_meant(tx, worker, who, client)
        if inside := [each for each in named if client in {None, *as_reader(tx, each).clients}]:
            return Called(inside, timedelta(hours=hours))
    standing_in = people_meant(tx, worker, BACKUP) if matter == "late" else []
    return Called(standing_in or [worker_state.answering_for(tx, worker)], timedelta(hours=hours))


def names_someone(tx: Transaction, worker: Worker, matter: Matter) -> bool:
    return bool(_rules(tx, worker, matter))


def topics(tx: Transaction, worker: Worker, matter: Matter) -> list[str]:
    """List the topics by which the worker's role tells whom to call for this matter."""
    return list(dict.fromkeys(topic for rule in _rules(tx, worker, matter) for topic in rule.about))


def rules_for(
    tx: Transaction, worker: Worker, matter: Matter, closeness: Mapping[str, float] | None = None
) -> list[CallRule]:
    """List the role's rules that hold: the one with the nearest topic first, and those without topics last."""

    def nearness(rule: CallRule) -> float:
        return max(((closeness or {}).get(topic, 0) for topic in rule.about), default=0)

    rules = _rules(tx, worker, matter)
    return sorted((rule for rule in rules if not rule.about or nearness(rule) >= CLOSE), key=nearness, reverse=True)


def people_meant(tx: Transaction, worker: Worker, who: str, client: str | None = None) -> list[Person]:
    """List the people that a role's `who` stands for, by name, without those who have left."""
    ids: Iterable[str]
    if who == LEADS:
        ids = places.leads_for_client(tx, client) if client else ()
    elif who in (MASTER, BACKUP):
        ids = [worker.master if who == MASTER else worker.backup]
    elif "@" in who:
        holders = (directory.holder_of(tx, email) for email in directory.expand(tx, [who]))
        ids = [holder.id for holder in holders if holder]
    else:
        ids = places.leads_of(tx, [place.id]) if (place := places.lookup(tx, who)) else ()
    return sorted((each for each in tx.get_many(Person, ids).values() if not each.left), key=lambda each: each.name)


def _rules(tx: Transaction, worker: Worker, matter: Matter) -> list[CallRule]:
    role = roles.of(tx, worker)
    return [rule for rule in role.calls if matter in rule.when] if role else []
