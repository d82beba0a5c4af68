"""A place's knowledge: its decision log with a lead's approvals, its digest, its status and its card."""

from typing import Literal

from fastapi import APIRouter, Response

from journeyman.graph.records.knowledge import RecordKind
from journeyman.memory.knowledge import organizational
from journeyman.ops.api import knowledge as api
from journeyman.ops.console import paging
from journeyman.ops.console.paging import Filter, Number
from journeyman.ops.console.visit import Visit, Visiting
from journeyman.outcomes import Refused

router = APIRouter(prefix="/knowledge")
MOST_WAITING = 20


@router.get("")
async def list_own_places(visit: Visiting, q: Filter = "", page: Number = 1) -> Response:
    own = await visit.session.read(organizational.own_places)
    places = paging.cut_page([each for each in own if paging.matches(q, each.name, each.client)], page)
    waiting = {
        place.id: len(await visit.session.read(organizational.listing, place.id, "proposed", None, MOST_WAITING))
        for place in places.rows
        if place.led
    }
    return visit.page("knowledge", places=places, waiting=waiting, most=MOST_WAITING)


@router.get("/{id}")
async def show_log(
    visit: Visiting,
    id: str,
    q: Filter = "",
    kind: RecordKind | Literal["all"] = "decision",
    part: Literal["collective", "organizational"] = "collective",
    page: Number = 1,
) -> Response:
    place, service, session = await _own(visit, id), visit.service, visit.session
    waiting = (await api.list_records(service, session, id, "proposed", None, MOST_WAITING)).records
    log = await api.list_records(
        service, session, id, part, None if kind == "all" else kind, paging.needed_for(page), q
    )
    return visit.page("knowledge_log", place=place, waiting=waiting, log=paging.cut_page(log.records, page), kind=kind)


@router.get("/{id}/digest")
async def show_digest(visit: Visiting, id: str) -> Response:
    return await _drawn(visit, id, "digest")


@router.get("/{id}/status")
async def show_status(visit: Visiting, id: str) -> Response:
    return await _drawn(visit, id, "status")


@router.get("/{id}/card")
async def show_card(visit: Visiting, id: str) -> Response:
    return await _drawn(visit, id, "card")


@router.post("/lines/{page}/{line}/pin")
async def pin_line(visit: Visiting, page: str, line: str) -> Response:
    await api.fix_line(visit.session, visit.typed.into(api.Fixing, page=page, line=line, text=visit.typed.need("text")))
    return visit.done("The line is pinned. It stays as it is until a lead unpins it.")


@router.post("/lines/{page}/{line}/unpin")
async def unpin_line(visit: Visiting, page: str, line: str) -> Response:
    await api.fix_line(visit.session, api.Fixing(page=page, line=line))
    return visit.done("The line is unpinned, and follows the records again.")


async def _drawn(visit: Visit, id: str, kind: Literal["digest", "status", "card"]) -> Response:
    place = await _own(visit, id)
    pages = (await api.read_pages(visit.service, visit.session, id, kind)).pages
    return visit.page("knowledge_page", place=place, kind=kind, pages=pages)


async def _own(visit: Visit, id: str) -> organizational.OwnPlace:
    for place in await visit.session.read(organizational.own_places):
        if place.id == id:
            return place
    raise Refused("unknown-place", "You are a member of no such place.", "Ask its lead to add you.")
