"""Runs a role's schedules. Each run is a request in the worker's inbox, so limits, approvals and walls hold for it."""

from collections.abc import Iterator
from datetime import UTC, datetime, time, timedelta
from zoneinfo import ZoneInfo

from journeyman import clock
from journeyman.graph.ids import stable_id
from journeyman.graph.records.conversations import Call, Request
from journeyman.graph.records.org import Person, Place
from journeyman.graph.records.roles import RoleSchedule
from journeyman.graph.records.workers import Worker
from journeyman.graph.store import Transaction
from journeyman.language import recurrence
from journeyman.mailbox.conversations import conversations
from journeyman.org import places
from journeyman.org.access.readers import as_reader
from journeyman.org.roles import calling, roles
from journeyman.org.workers import worker_state
from journeyman.work.ability import every_ability

RULES = {"day": "FREQ=DAILY", "weekday": "FREQ=WEEKLY;BYDAY=MO,TU,WE,TH,FR", "month": "FREQ=MONTHLY;BYMONTHDAY=1"}


def run_due(tx: Transaction, worker_id: str) -> datetime | None:
    """Start what is due, and return when more will be. Missed runs are made once, and none is made during a pause."""
    worker, now = tx.need(Worker, worker_id), clock.now()
    role = roles.of(tx, worker)
    if role is None or not role.schedules:
        return None
    if worker.scheduled_until and worker.mailbox and worker_state.state_of(tx, worker) == "active":
        for schedule in role.schedules:
            if (due := _next(tx, worker, schedule, worker.scheduled_until)) <= now:
                for person, place in _readers(tx, worker, schedule):
                    _start(tx, worker, schedule, due, person, place)
    tx.put(worker.but(scheduled_until=now))
    return min(_next(tx, worker, schedule, now) for schedule in role.schedules)


def _next(tx: Transaction, worker: Worker, schedule: RoleSchedule, after: datetime) -> datetime:
    name = schedule.zone or tx.need(Person, worker.master).zone
    zone, (hour, minute) = ZoneInfo(name) if name else UTC, map(int, schedule.at.split(":"))
    start = datetime.combine(after.date() - timedelta(days=1), time(hour, minute), zone)
    rule = RULES.get(schedule.every, f"FREQ=WEEKLY;BYDAY={schedule.every[:2].upper()}")
    return recurrence.next_time(rule, start, after).astimezone(UTC)


def _readers(tx: Transaction, worker: Worker, schedule: RoleSchedule) -> Iterator[tuple[Person, Place | None]]:
    """Yield each reader. What is about one place is sent for each that they share with the worker."""
    own = [each for each in places.joined_by(tx, worker.id).values() if each.kind != "org"]
    kind = every_ability().get(schedule.send)
    if kind is None:
        return
    if "place" not in kind.model_fields or schedule.arguments.get("place"):
        yield from ((person, None) for person in _people(tx, worker, schedule.to, own))
        return
    for place in (each for each in own if each.kind != "client"):
        people = _people(tx, worker, schedule.to, [place])
        yield from ((person, place) for person in people if place.id in as_reader(tx, person).places)


def _people(tx: Transaction, worker: Worker, who: str, own: list[Place]) -> list[Person]:
    if who != calling.LEADS:
        return calling.people_meant(tx, worker, who)
    return list(tx.get_many(Person, places.leads_of(tx, [each.id for each in own])).values())


def _start(
    tx: Transaction, worker: Worker, schedule: RoleSchedule, due: datetime, person: Person, place: Place | None
) -> None:
    call = Call(ability=schedule.send, arguments=schedule.arguments | ({"place": place.name} if place else {}))
    job = stable_id("sc", worker.id, call.model_dump(), person.id)
    # One that still waits, for a limit or a stop, will tell all that this one would.
    if tx.get(Request, id := stable_id("rq", job, due)) or tx.find(Request, job=job, state="waiting", limit=1):
        return
    subject = schedule.send.replace("_", " ").capitalize() + (f": {place.name}" if place else "")
    thread = conversations.enter(tx, conversations.start(tx, subject), worker, [person.email])
    conversations.bind(tx, thread, place.client if place else None)
    tx.put(
        Request(
            id=id,
            worker=worker.id,
            state="waiting",
            due=clock.real_now(),
            ref="",
            sender=person.email,
            verified=True,
            received=clock.real_now(),
            stored=clock.now(),
            conversation=thread.id,
            parties=(person.email,),
            subject=subject,
            job=job,
            scheduled=call,
            meant_for=due,
        )
    )
