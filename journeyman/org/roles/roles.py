"""Looking roles up."""

from functools import cache
from pathlib import Path

import yaml

from journeyman.graph.records.roles import OwnRole, RoleSpec
from journeyman.graph.records.workers import Worker
from journeyman.graph.store import Transaction
from journeyman.outcomes import Refused


@cache
def shipped() -> dict[str, RoleSpec]:
    files = sorted((Path(__file__).parent / "shipped").glob("*.yaml"))
    return {spec.name: spec for spec in (RoleSpec(**yaml.safe_load(each.read_text("utf-8"))) for each in files)}


def id_for(name: str) -> str:
    return f"role_{name}"


def every_role(tx: Transaction) -> dict[str, RoleSpec]:
    return dict(sorted((shipped() | {each.spec.name: each.spec for each in tx.find(OwnRole)}).items()))


def named(tx: Transaction, name: str) -> RoleSpec:
    own = tx.get(OwnRole, id_for(name))
    if spec := own.spec if own else shipped().get(name):
        return spec
    message = f"There is no role named {name!r}. The roles are {', '.join(every_role(tx))}."
    raise Refused("unknown-role", message, "Name one of those.")


def of(tx: Transaction, worker: Worker) -> RoleSpec | None:
    return named(tx, worker.role) if worker.role else None
