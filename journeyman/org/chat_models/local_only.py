"""Restricts a client to local models, and tells whether a prompt holds such a client's material."""

from collections.abc import Iterable
from typing import NamedTuple

from journeyman.graph.records.chat_models import LocalOnly
from journeyman.graph.records.memory import Source
from journeyman.graph.store import Transaction
from journeyman.org import places
from journeyman.org.access import client_names, materials
from journeyman.org.audit import audit
from journeyman.policy.authority import Caller, is_admin, is_admin_in_person
from journeyman.policy.verdict import enforce


class Contents(NamedTuple):
    """What a prompt holds."""

    sources: tuple[str, ...] = ()
    words: str = ""
    """The asker's. They are the material of each client that they name."""


def restrict(tx: Transaction, caller: Caller, name: str, restricted: bool) -> None:
    """Restrict a client, or lift that. Lifting lets material out, so it takes a sign-in."""
    enforce(is_admin(caller) if restricted else is_admin_in_person(caller))
    client = places.client_named(tx, caller, name).id
    tx.delete([f"lo_{client}"])
    if restricted:
        tx.put(LocalOnly(id=f"lo_{client}", client=client))
    audit.record(tx, caller.id, "model.restrict" if restricted else "model.unrestrict", client)


def restricted_clients(tx: Transaction) -> set[str]:
    return {each.client for each in tx.find(LocalOnly)}


def clients_in(tx: Transaction, contents: Iterable[Contents]) -> set[str]:
    sources, words = zip(*contents, strict=True)
    facts = materials.of_sources(tx, tx.get_many(Source, {id for each in sources for id in each}).values())
    behind = {id for material in facts.values() for id in material.clients | material.may_hold}
    return behind | client_names.clients_in(tx, *words)
