"""A person's work pool, own memory, folders and apps."""

from fastapi import APIRouter, Response

from journeyman.graph.store import Transaction
from journeyman.memory.erasure import erasing
from journeyman.memory.sessions import app_rules, linking, pool
from journeyman.memory.sessions.reach import AppReach
from journeyman.ops.api import sessions as api
from journeyman.ops.console import paging
from journeyman.ops.console.paging import Filter, Number
from journeyman.ops.console.visit import Visit, Visiting
from journeyman.org import places
from journeyman.org.workers import agents
from journeyman.policy.authority import Caller

router = APIRouter(prefix="/pool")


@router.get("")
async def list_pool(visit: Visiting, words: Filter = "", page: Number = 1) -> Response:
    return await _notes(visit, words, page, personal=False)


@router.get("/own")
async def list_own_memory(visit: Visiting, words: Filter = "", page: Number = 1) -> Response:
    return await _notes(visit, words, page, personal=True)


@router.post("/notes/{id}")
async def place_note(visit: Visiting, id: str) -> Response:
    placed = await api.place_item(visit.service, visit.session, id, visit.typed.into(pool.Placing))
    return visit.done(f"It is now in {placed.spaces[0].name}." if placed.shared else "Only you see it.")


@router.post("/notes/{id}/delete")
async def delete_note(visit: Visiting, id: str) -> Response:
    await visit.session.write(erasing.delete_source, id)
    return visit.done("The note is deleted.")


@router.get("/folders")
async def list_folders(visit: Visiting, page: Number = 1) -> Response:
    found = paging.cut_page(await visit.session.read(linking.own_spaces), page)
    return visit.page("pool_folders", paged=found, targets=await visit.session.read(_targets))


@router.post("/folders/{id}")
async def answer_for_folder(visit: Visiting, id: str) -> Response:
    answered = await api.answer_for_folder(visit.service, visit.session, id, visit.typed.into(linking.LinkChoice))
    where = ", ".join(answered.space.places)
    return visit.done(f"It is linked to {where}." if where else "Its notes are yours alone.")


@router.get("/apps")
async def list_apps(visit: Visiting) -> Response:
    return await _apps(visit)


@router.post("/apps")
async def attach_app(visit: Visiting) -> Response:
    """Attach an app, and show its token once. The token never goes into a cookie or an address."""
    return await _apps(visit, await visit.session.write(agents.attach, visit.typed.into(agents.Attachment)))


@router.post("/apps/{id}/remove")
async def remove_app(visit: Visiting, id: str) -> Response:
    await visit.session.write(agents.remove, id)
    return visit.done("Its token no longer works.", "/pool/apps")


@router.post("/rules")
async def set_app_rules(visit: Visiting) -> Response:
    allowed = [name for name in (visit.typed.get("allowed") or "").splitlines() if name.strip()]
    await api.set_app_rules(visit.session, visit.typed.into(app_rules.Rules, allowed=allowed))
    return visit.done("The rules are saved.", "/pool/apps")


async def _notes(visit: Visit, words: str, page: int, *, personal: bool) -> Response:
    found = [
        each for each in await visit.session.read(pool.listing, personal) if words.casefold() in each.text.casefold()
    ]
    return visit.page(
        "pool", paged=paging.cut_page(found, page), personal=personal, targets=await visit.session.read(_targets)
    )


async def _apps(visit: Visit, attached: agents.Attached | None = None) -> Response:
    session = visit.session
    return visit.page(
        "pool_apps",
        attached=attached,
        agents=[each for each in await session.read(agents.listing) if each.person == visit.viewer.person.email],
        rules=await session.read(app_rules.show),
        clients=[place.name for place in await session.read(places.known) if place.kind == "client"],
        url=f"{visit.service.public_url}/mcp",
    )


def _targets(tx: Transaction, caller: Caller) -> dict[str, str]:
    reach = AppReach(tx, caller)
    own = [place for place in places.known(tx, caller) if place.id in reach.places_to_write and place.kind != "org"]
    shared = [space for space in reach.workplaces() if not space.person and reach.may_write(space)]
    return {place.id: f"{place.name} ({place.kind})" for place in own} | {space.id: space.name for space in shared}
