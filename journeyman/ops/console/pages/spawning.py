"""Spawning a worker, with a look at what it will be able to see."""

from datetime import timedelta
from typing import Annotated

from fastapi import APIRouter, Query, Response

from journeyman import clock
from journeyman.ops.console.paging import Filter
from journeyman.ops.console.visit import Visiting
from journeyman.org import places
from journeyman.org.access import reach_preview
from journeyman.org.people import people
from journeyman.org.workers import spawning
from journeyman.oversight import own_roles

router = APIRouter()


@router.get("/spawn")
async def offer_spawning(visit: Visiting, role: Filter = "") -> Response:
    return visit.page(
        "spawn",
        places=await visit.session.read(places.known),
        people=await visit.session.read(people.to_pick_from),
        roles=await visit.session.read(own_roles.to_pick_from),
        role=role,
        in_a_year=clock.now().date() + timedelta(days=365),
    )


@router.get("/spawn/outlook")
async def show_reach_preview(
    visit: Visiting,
    places: Annotated[list[str] | None, Query(max_length=1000)] = None,
    master: Filter = "",
    backup: Filter = "",
    autonomy: Filter = "supervised",
) -> Response:
    spec = spawning.WorkerSpec(places=places or [], master=master, backup=backup, autonomy=autonomy)
    return visit.page(
        "spawn_preview",
        preview=await visit.session.read(reach_preview.of, spec.places),
        warnings=await visit.session.read(spawning.preview, spec),
    )


@router.post("/spawn")
async def spawn_worker(visit: Visiting) -> Response:
    worker = await visit.session.write(spawning.spawn, visit.typed.into(spawning.WorkerSpec))
    return visit.done(" ".join([f"{worker.name} is spawned.", *worker.warnings]), f"/workers/{worker.id}")
