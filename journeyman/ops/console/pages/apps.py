"""A person's work pool, own memory, folders and apps."""

from fastapi import APIRouter, Response

from journeyman.memory.erasure import erasing, previews
from journeyman.memory.rehearsals import sharing
from journeyman.memory.sessions import app_rules, linking, pool, targets, unlinking
from journeyman.ops.api import sessions as api
from journeyman.ops.console import paging
from journeyman.ops.console.paging import Filter, Number
from journeyman.ops.console.visit import Visit, Visiting
from journeyman.org import places
from journeyman.org.workers import agents

router = APIRouter(prefix="/pool")


@router.get("")
async def list_pool(visit: Visiting, words: Filter = "", page: Number = 1) -> Response:
    return await _notes(visit, words, page, personal=False)


@router.get("/own")
async def list_own_memory(visit: Visiting, words: Filter = "", page: Number = 1) -> Response:
    return await _notes(visit, words, page, personal=True)


@router.get("/shared")
async def list_shared(visit: Visiting, words: Filter = "", page: Number = 1) -> Response:
    found = [each for each in await visit.session.read(pool.shared) if paging.matches(words, each.text)]
    return visit.page("pool_shared", paged=paging.cut_page(found, page))


@router.post("/notes/{id}")
async def place_note(visit: Visiting, id: str) -> Response:
    placing = visit.typed.into(pool.Placing)
    if placing.space:
        visit.ask_first("Share this note?", await visit.session.rehearse(sharing.place_note, id, placing), "Share it")
    placed = await visit.session.write(pool.place, id, placing)
    return visit.done(f"It is now in {placed.spaces[0].name}." if placed.shared else "Only you see it.")


@router.post("/notes/{id}/delete")
async def delete_note(visit: Visiting, id: str) -> Response:
    visit.ask_first("Delete this note?", await visit.session.rehearse(previews.of_source, id), "Delete it")
    await visit.session.write(erasing.delete_source, id)
    return visit.done("The note is deleted.")


@router.get("/folders")
async def list_folders(visit: Visiting, page: Number = 1) -> Response:
    session = visit.session
    found, linked = paging.cut_page(await session.read(linking.own_spaces), page), await session.read(unlinking.linked)
    return visit.page("pool_folders", paged=found, linked=linked, targets=await session.read(targets.of))


@router.post("/folders/{id}")
async def answer_for_folder(visit: Visiting, id: str) -> Response:
    choice = visit.typed.into(linking.LinkChoice)
    if choice.answer == "link":
        lines = await visit.session.rehearse(sharing.answer_for_folder, id, choice)
        visit.ask_first("Share this folder's notes?", lines, "Link it")
    where = ", ".join((await visit.session.write(linking.answer, id, choice)).space.places)
    return visit.done(f"It is linked to {where}." if where else "Its notes are yours alone.")


@router.post("/folders/{id}/unlink")
async def take_folder_back(visit: Visiting, id: str) -> Response:
    lines = await visit.session.rehearse(sharing.take_folder_back, id)
    visit.ask_first("Take this folder's notes back?", lines, "Take them back")
    await api.take_folder_back(visit.session, id)
    return visit.done("The folder is private again.")


@router.get("/apps")
async def list_apps(visit: Visiting) -> Response:
    return await _apps(visit)


@router.post("/apps")
async def attach_app(visit: Visiting) -> Response:
    """Attach an app, and show its token once. The token never goes into a cookie or an address."""
    return await _apps(visit, await visit.session.write(agents.attach, visit.typed.into(agents.Attachment)))


@router.post("/apps/{id}/remove")
async def remove_app(visit: Visiting, id: str) -> Response:
    visit.ask_first("Disconnect this app?", await visit.session.rehearse(agents.remove, id), "Disconnect it")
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
        "pool", paged=paging.cut_page(found, page), personal=personal, targets=await visit.session.read(targets.of)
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
