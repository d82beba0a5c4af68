"""The fleet, and the switches that stop it."""

from typing import Literal

from fastapi import APIRouter, Response

from journeyman.graph.records.workers import WorkerState
from journeyman.ops.api import workers as api
from journeyman.ops.console import paging
from journeyman.ops.console.paging import Filter
from journeyman.ops.console.visit import Visiting
from journeyman.org.people import people
from journeyman.org.workers import fleet, workers
from journeyman.oversight import kill_switch

router = APIRouter()
EXPORTED = (
    "name",
    "email",
    "state",
    "reason",
    "master",
    "spend_this_month",
    "spend_limit",
    "review_due",
    "purpose",
    "orphaned",
    "lacks_backup",
    "successor",
)


@router.get("/workers")
async def list_fleet(
    visit: Visiting,
    name: Filter = "",
    state: WorkerState | Literal[""] = "",
    whose: Filter = "",
    master: Filter = "",
    after: Filter = "",
) -> Response:
    session, may_stop = visit.session, visit.viewer.person.admin or visit.viewer.masters
    fleet_filter = fleet.FleetFilter(name, state or None, whose == "mine", after, master, whose == "orphaned")
    return visit.page(
        "fleet",
        page=await session.read(fleet.page, fleet_filter, paging.SIZE),
        census=await session.read(fleet.census),
        stops=await session.read(kill_switch.stops),
        clients=await session.read(kill_switch.clients_to_stop) if may_stop else None,
        people=await session.read(people.to_pick_from),
    )


@router.get("/workers.csv")
async def export_fleet(visit: Visiting) -> Response:
    found = await visit.session.read(workers.listing)
    return paging.as_csv("workers", EXPORTED, ([getattr(worker, name) for name in EXPORTED] for worker in found))


@router.post("/stop")
async def stop_work(visit: Visiting) -> Response:
    stop = visit.typed.into(api.NewStop)
    halted = await api.stop_work(visit.service, visit.session, stop)
    return visit.done(f"{f'All work for {stop.client}' if stop.client else 'Everything'} is stopped.{doubts(halted)}")


@router.post("/stop/lift")
async def lift_stop(visit: Visiting) -> Response:
    await api.lift_stop(visit.session, visit.typed.into(api.Lift))
    return visit.done("The stop is lifted.")


def doubts(halted: api.Halted) -> str:
    count = len(halted.unknown_sends)
    return f" {count} {'message' if count == 1 else 'messages'} being sent just then may have arrived." * bool(count)
