"""A master's standing instructions. They reach prompts for every client, so they may name none."""

import hashlib

from pydantic import Field

from journeyman.graph.records.values import Value
from journeyman.graph.store import Transaction
from journeyman.org import places
from journeyman.org.access import client_names
from journeyman.org.audit import audit
from journeyman.org.workers import workers
from journeyman.outcomes import Refused
from journeyman.policy.authority import Caller, is_admin_or, is_in_person, is_one_of
from journeyman.policy.verdict import enforce
from journeyman.redacting import without_secrets


class Instructions(Value):
    text: str = Field(max_length=4000, description="Empty for none")


def show(tx: Transaction, caller: Caller, name: str) -> Instructions:
    worker = workers.named(tx, name)
    enforce(is_admin_or(caller, [worker.master, worker.backup], "its master"))
    return Instructions(text=worker.instructions)


def give(tx: Transaction, caller: Caller, name: str, instructions: Instructions) -> Instructions:
    worker, text = workers.named(tx, name), without_secrets(instructions.text.strip())
    enforce(is_one_of(caller, workers.deciders(tx, worker), "its master") or is_in_person(caller))
    if worker.state == "retired":
        raise Refused("retired", f"{worker.name} is retired, and that is final.", "Spawn a new worker.")
    # Only those that the master knows of, or a refusal would tell them that a client exists.
    if named := client_names.named_in(text, places.known(tx, caller)):
        raise Refused(
            "client-wall",
            f"The instructions name {named[0].name}, and would be read in other clients' work too.",
            "Leave that out, and write it in one of that client's spaces.",
        )
    tx.put(worker.but(instructions=text))
    audit.record(tx, caller.id, "worker.instruct", worker.id, sha256=hashlib.sha256(text.encode()).hexdigest())
    return Instructions(text=text)
