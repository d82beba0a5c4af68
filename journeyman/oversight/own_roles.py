"""Listing roles, and writing and removing an org's own. A role decides what workers do, so it is for admins."""

import hashlib
from collections.abc import Iterator
from typing import Literal

from pydantic import Field

from journeyman import clock
from journeyman.counting import counted
from journeyman.graph.records.conversations import Call
from journeyman.graph.records.org import Group, Person
from journeyman.graph.records.roles import NO_ROLE, OwnRole, RoleSchedule, RoleSpec
from journeyman.graph.records.workers import Worker
from journeyman.graph.store import Transaction
from journeyman.org import places
from journeyman.org.access import client_names
from journeyman.org.audit import audit
from journeyman.org.people import directory
from journeyman.org.roles import calling, roles
from journeyman.org.workers.workers import display_name
from journeyman.outcomes import Refused
from journeyman.policy.authority import Caller, is_admin, is_admin_in_person
from journeyman.policy.verdict import enforce
from journeyman.redacting import without_secrets
from journeyman.work.ability import ability_for, every_ability

BY_TOPIC = {"task", "unanswered", "person"}
"""The matters of colleagues, for which a rule may name topics."""


class RoleView(RoleSpec):
    origin: Literal["shipped", "changed", "own"] = Field(description="`changed` takes the place of a shipped one")
    workers: list[str]


def to_pick_from(tx: Transaction, caller: Caller) -> list[RoleSpec]:
    """List the roles without their workers, who may be thousands."""
    enforce(is_admin(caller))
    return list(roles.every_role(tx).values())


def listing(tx: Transaction, caller: Caller) -> list[RoleView]:
    return [_view(tx, spec) for spec in to_pick_from(tx, caller)]


def show(tx: Transaction, caller: Caller, name: str) -> RoleView:
    enforce(is_admin(caller))
    return _view(tx, roles.named(tx, name))


def save(tx: Transaction, caller: Caller, spec: RoleSpec) -> RoleView:
    """Add a role or replace one. Its workers follow it from their next message on."""
    enforce(is_admin_in_person(caller))
    spec = spec.model_copy(update={"instructions": without_secrets(spec.instructions)})
    if faults := list(_faults(tx, spec)):
        raise Refused("bad-input", "The role was not saved.\n- " + "\n- ".join(faults) + "\n", "Mend these.")
    id = roles.id_for(spec.name)
    tx.put((tx.get(OwnRole, id) or OwnRole(id=id, spec=spec)).but(spec=spec))
    _look_again(tx, spec.name)
    audit.record(tx, caller.id, "role.set", id, sha256=hashlib.sha256(spec.model_dump_json().encode()).hexdigest())
    return _view(tx, spec)


def preview_removal(tx: Transaction, caller: Caller, name: str) -> list[str]:
    role = _to_remove(tx, caller, name)
    if role.origin == "own":
        return [f"The role {name} is deleted. No worker has it."]
    return [
        f"Your changes to {name} are deleted, and the role that ships holds for {counted(len(role.workers), 'worker')}."
    ]


def remove(tx: Transaction, caller: Caller, name: str) -> None:
    """Remove an org's own role. A shipped one of the same name then holds again."""
    role = _to_remove(tx, caller, name)
    tx.delete([roles.id_for(name)])
    retired = tx.find(Worker, role=name, state="retired") if role.origin == "own" else []
    tx.put_many([each.but(role=None) for each in retired])
    _look_again(tx, name)
    audit.record(tx, caller.id, "role.remove", roles.id_for(name))


def _to_remove(tx: Transaction, caller: Caller, name: str) -> RoleView:
    enforce(is_admin_in_person(caller))
    role = _view(tx, roles.named(tx, name))
    if role.origin == "shipped":
        raise Refused("shipped-role", f"The role {name} ships with Journeyman.", "Save a changed one under its name.")
    if role.origin == "own" and role.workers:
        raise Refused("role-in-use", f"{name} is the role of {', '.join(role.workers)}.", "Give them another first.")
    return role


def _holders(tx: Transaction, name: str) -> list[Worker]:
    return sorted((each for each in tx.find(Worker, role=name) if each.state != "retired"), key=lambda each: each.key)


def _look_again(tx: Transaction, name: str) -> None:
    tx.put_many([each.but(duty_due=clock.now(), scheduled_until=clock.now()) for each in _holders(tx, name)])


def _view(tx: Transaction, spec: RoleSpec) -> RoleView:
    is_own, ships = tx.get(OwnRole, roles.id_for(spec.name)), spec.name in roles.shipped()
    return RoleView(
        **dict(spec),
        origin="shipped" if not is_own else "changed" if ships else "own",
        workers=[display_name(each) for each in _holders(tx, spec.name)],
    )


def _faults(tx: Transaction, spec: RoleSpec) -> Iterator[str]:
    if spec.name == NO_ROLE:
        yield f"name: {NO_ROLE} stands for having no role."
    for place in client_names.named_in(f"{spec.purpose}\n{spec.instructions}", client_names.walled_places(tx))[:1]:
        yield f"purpose, instructions: they name {place.name}, and would be read in other clients' work too."
    optional = sorted(
        name for name, kind in every_ability().items() if not kind.in_every_role and kind.open_to != "a yes"
    )
    if unknown := [name for name in spec.abilities or () if name not in every_ability()]:
        yield f"abilities: there is no {', '.join(unknown)}. There are {', '.join(optional)}."
    for rule in spec.calls:
        if rule.about and not BY_TOPIC.issuperset(rule.when):
            yield f"calls: topics go only with {', '.join(sorted(BY_TOPIC))}."
    for field, who in [
        *(("calls", each.who) for each in spec.calls),
        *(("schedules", each.to) for each in spec.schedules),
    ]:
        if not _is_someone(tx, who):
            yield f"{field}: {who} is not leads, master, backup, a colleague's or a group's address, or a place."
    for schedule in spec.schedules:
        yield from _schedule_faults(schedule)


def _is_someone(tx: Transaction, who: str) -> bool:
    if "@" not in who:
        return who in (calling.LEADS, calling.MASTER, calling.BACKUP) or places.lookup(tx, who) is not None
    holder = directory.holder_of(tx, who)
    return isinstance(holder, Group) or (isinstance(holder, Person) and not holder.left)


def _schedule_faults(schedule: RoleSchedule) -> Iterator[str]:
    lists = sorted(name for name, kind in every_ability().items() if kind.may_be_scheduled)
    if schedule.send not in lists:
        yield f"schedules: {schedule.send} can't be sent. These can: {', '.join(lists)}."
        return
    try:
        ability_for(Call(ability=schedule.send, arguments=schedule.arguments))
    except Refused as refusal:
        yield f"schedules: {refusal.message}"
