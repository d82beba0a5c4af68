"""Spawning a worker. Every fault in its spec is reported at once."""

from collections.abc import Callable
from datetime import date
from decimal import Decimal
from typing import Any

from pydantic import Field, TypeAdapter, ValidationError

from journeyman import clock
from journeyman.graph.ids import name_key, new_id
from journeyman.graph.records.mail import POST_OFFICE
from journeyman.graph.records.org import ORG, Org, Person, Place
from journeyman.graph.records.values import Email, Name, Sentence, Value, domain_of
from journeyman.graph.records.workers import Autonomy, CallLimit, EndDate, SpendLimit, Worker, WorkerName
from journeyman.graph.store import Transaction
from journeyman.org import places
from journeyman.org.access.readers import ClientDomains, as_reader
from journeyman.org.audit import audit
from journeyman.org.people import directory
from journeyman.org.roles import roles
from journeyman.org.workers import workers
from journeyman.outcomes import Refused, causes
from journeyman.policy.authority import Caller, is_admin, is_admin_in_person
from journeyman.policy.running import REVIEW_EVERY
from journeyman.policy.verdict import enforce


class WorkerSpec(Value):
    """All that it takes to spawn a worker, as it was typed. `autonomy` and `role` may be left out."""

    name: str | None = None
    email: str | None = None
    role: str | None = Field(default=None, description="Without one, it has every ability")
    purpose: str | None = Field(default=None, description="Left out, it is the role's")
    master: str | None = None
    backup: str | None = None
    places: list[str] = Field(default=[], max_length=1000)
    until: date | str | None = None
    spend_limit: Decimal | str | None = Field(default=None, description="US dollars a month")
    call_limit: int | str | None = Field(default=None, description="Model, tool and send calls a day")
    autonomy: str = Field(default="supervised", description="drafts-only, supervised or unattended")


class Spawned(workers.WorkerView):
    warnings: list[str]


def spawn(tx: Transaction, caller: Caller, spec: WorkerSpec) -> Spawned:
    enforce(is_admin_in_person(caller))
    fields, assigned = _checked(tx, caller, spec)
    master, backup, now = fields.pop("master"), fields.pop("backup"), clock.now()
    worker = Worker(
        **fields,
        id=new_id("wk"),
        key=name_key(fields["name"]),
        master=master.id,
        backup=backup.id,
        spawned_by=caller.id,
        spawned=now,
        listening_since=clock.real_now(),
        review_due=now + REVIEW_EVERY,
        duty_due=now,
        scheduled_until=now,
        mailbox=POST_OFFICE if tx.need(Org, ORG).trial else None,
    )
    directory.claim(tx, worker.email, worker.id)
    worker = tx.put(worker)
    audit.record(tx, caller.id, "worker.spawn", worker.id, master=master.id, backup=backup.id)
    for place in assigned:
        places.join(tx, caller, place, worker, "member")
    warnings = _warnings(tx, master, backup, assigned, worker.autonomy)
    return Spawned(**dict(workers.view(tx, caller, worker)), warnings=warnings)


def preview(tx: Transaction, caller: Caller, spec: WorkerSpec) -> list[str]:
    """List the warnings for a spec that is still being filled in."""
    enforce(is_admin(caller))
    master, backup = (directory.holder_of(tx, (each or "").strip().lower()) for each in (spec.master, spec.backup))
    if not (isinstance(master, Person) and isinstance(backup, Person)):
        return []
    return _warnings(tx, master, backup, [places.named(tx, caller, name) for name in spec.places], spec.autonomy)


def future(until: date) -> date:
    if until <= clock.now().date():
        raise Refused("end-date", f"{until} is not in the future.", "Give a later date.")
    return until


def _checked(tx: Transaction, caller: Caller, spec: WorkerSpec) -> tuple[dict[str, Any], list[Place]]:
    faults: list[str] = []

    def check(field: str, value: object, shape: Any, then: Callable[[Any], Any] = lambda value: value) -> Any:
        try:
            if value is None:
                raise Refused("bad-input", "this is missing.", "")
            return then(TypeAdapter(shape).validate_python(value))
        except ValidationError as error:
            faults.append(f"{field}: {causes(error.errors())}.")
        except Refused as refusal:
            faults.append(f"{field}: {refusal.message}")
        return None

    role = check("role", spec.role, Name, lambda name: roles.named(tx, name)) if spec.role else None
    fields = {
        "role": role and role.name,
        "name": check("name", spec.name, WorkerName, lambda name: _free_name(tx, name)),
        "email": check("email", spec.email, Email, lambda email: _free_address(tx, email)),
        "purpose": check("purpose", spec.purpose, Sentence) if spec.purpose or not spec.role else role and role.purpose,
        "master": check("master", spec.master, Email, lambda email: directory.person(tx, email)),
        "backup": check("backup", spec.backup, Email, lambda email: directory.person(tx, email)),
        "until": check("until", spec.until, EndDate, future),
        "spend_limit": check("spend limit", spec.spend_limit, SpendLimit),
        "call_limit": check("call limit", spec.call_limit, CallLimit),
        "autonomy": check("autonomy", spec.autonomy, Autonomy),
    }
    named: list[Any] = spec.places or [None]
    assigned = [check("place", name, Name, lambda name: places.named(tx, caller, name)) for name in named]
    if fields["master"] and fields["master"] == fields["backup"]:
        faults.append("backup: must be another person than the master.")
    if faults:
        raise Refused("bad-input", "The worker was not spawned.\n- " + "\n- ".join(faults) + "\n", "Mend these.")
    return fields, assigned


def _free_name(tx: Transaction, name: str) -> str:
    if tx.find(Worker, key=name_key(name)):
        raise Refused("name-taken", f"there is already a worker named {name}.", "")
    return name


def _free_address(tx: Transaction, email: str) -> str:
    if directory.holder_of(tx, email) or email == tx.need(Org, ORG).system_address:
        raise Refused("address-taken", f"{email} is already someone else's address.", "")
    if ClientDomains(tx).client_at(domain_of(email)):
        raise Refused("address-taken", f"{email} is at a client's domain.", "")
    return email


def _warnings(tx: Transaction, master: Person, backup: Person, assigned: list[Place], autonomy: str) -> list[str]:
    return _thin_reviews(tx, master, assigned) + _no_approver(tx, [master, backup], assigned, autonomy)


def _no_approver(tx: Transaction, own: list[Person], assigned: list[Place], autonomy: str) -> list[str]:
    """Warn of places whose drafts nobody could approve: a client's, or in drafts-only any."""

    def has_one(place: Place) -> bool:
        leads = tx.get_many(Person, places.leads_for_client(tx, place.client) if place.client else ()).values()
        readers = [as_reader(tx, person) for person in (*own, *leads)]
        return any(place.id in (each.clients if place.kind == "client" else each.places) for each in readers)

    needing = [each for each in assigned if autonomy == "drafts-only" or (each.client and autonomy == "supervised")]
    without = ", ".join(sorted({place.name for place in needing if not has_one(place)}))
    remedy = "Add its master, its backup or a lead of the client there."
    return [f"Nobody could approve its drafts from {without}, so they would fail. {remedy}"] if without else []


def _thin_reviews(tx: Transaction, master: Person, assigned: list[Place]) -> list[str]:
    seen = as_reader(tx, master).places
    unseen = sorted({place.name for place in assigned if place.id not in seen})
    thinner = "so their reviews will show only counts for that work"
    return [f"{master.name} is not a member of {', '.join(unseen)}, {thinner}."] if unseen else []
