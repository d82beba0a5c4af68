"""Spaces: what they hold, who sees them, and adding a note to one."""

from fastapi import APIRouter, Response

from journeyman.graph.records.org import Place
from journeyman.memory.pipeline import importing, notes, space_contents, space_files, uploads
from journeyman.memory.queues import to_redraw
from journeyman.memory.rehearsals import removing, sharing
from journeyman.ops.api import notes as notes_api
from journeyman.ops.api import spaces as api
from journeyman.ops.api.bodies import LARGEST_UPLOAD
from journeyman.ops.console import paging
from journeyman.ops.console.paging import Filter, Number
from journeyman.ops.console.visit import MOST_FILES, Visit, Visiting
from journeyman.org import places
from journeyman.org.people import people
from journeyman.org.spaces import spaces

router = APIRouter(prefix="/spaces")


@router.get("")
async def list_spaces(visit: Visiting, name: Filter = "", place: Filter = "", page: Number = 1) -> Response:
    session = visit.session
    return visit.page(
        "spaces",
        paged=paging.page_of(await session.read(space_contents.listing, name, place, paging.window(page)), page),
        places={each.id: each.name for each in await session.read(places.known)},
        to_fill={each.id: each.name for each in await session.read(space_contents.places_to_fill)},
        longest_note=notes.LONGEST,
    )


@router.post("")
async def add_note(visit: Visiting) -> Response:
    note, session = visit.typed.into(notes.NewNote, only=visit.typed.listed("only")), visit.session
    lines, known = (
        await session.rehearse(sharing.fill_space, note.batch()),
        await session.read(spaces.lookup, note.space),
    )
    if known and (await session.read(space_contents.show, known.id)).outsiders:
        visit.ask_first("Add a note that outsiders can read?", lines, "Add the note")
    imported = await session.write(notes.add, note)
    return visit.done(_outcome(imported), f"/spaces/{imported.space}")


@router.get("/{id}/notes")
async def list_notes(visit: Visiting, id: str, page: Number = 1) -> Response:
    space = await visit.session.read(spaces.named, id)
    found = await notes_api.list_notes(visit.service, visit.session, space.id, paging.needed_for(page))
    return visit.page("space_notes", space=space, paged=paging.cut_page(found.notes, page), longest_note=notes.LONGEST)


@router.post("/notes/{id}")
async def correct_note(visit: Visiting, id: str) -> Response:
    words = visit.typed.into(notes.NoteWords)
    visit.ask_first("Correct this note?", await visit.session.rehearse(sharing.correct_note, id, words), "Correct it")
    await notes_api.correct_note(visit.session, id, words)
    return visit.done("The note is corrected. It will be searchable in a moment.")


@router.post("/notes/{id}/remove")
async def remove_note(visit: Visiting, id: str) -> Response:
    visit.ask_first("Remove this note?", await visit.session.rehearse(removing.remove_note, id), "Remove it")
    await notes_api.remove_note(visit.session, id)
    return visit.done("The note is removed.")


@router.get("/{id}")
async def show_space(visit: Visiting, id: str, name: Filter = "", page: Number = 1) -> Response:
    session = visit.session
    keeping = await session.read(space_contents.show, id)
    keeps = keeping.leads or visit.viewer.person.admin
    holding, known = keeping.holding, await session.read(places.known) if keeps else []
    return visit.page(
        "space",
        **keeping._asdict(),
        keeps=keeps,
        files=paging.page_of(await session.read(space_files.listing, id, name, paging.window(page)), page),
        upload=await session.read(uploads.latest, id),
        largest_upload=LARGEST_UPLOAD,
        most_files=MOST_FILES,
        unlinked=_further_places(holding, known),
        audiences=_audiences(holding, known) if keeping.leads and keeping.can_be_shared else {},
        people=await session.read(people.to_pick_from) if keeps and holding.space.private else [],
        longest_note=notes.LONGEST,
    )


@router.post("/{id}/links")
async def link_space(visit: Visiting, id: str) -> Response:
    space = await link_asking_first(visit, id)
    return await _changed(visit, space, f"{space.name} is now linked to {', '.join(space.places) or 'no place'}.")


async def link_asking_first(visit: Visit, id: str) -> spaces.SpaceView:
    linking = visit.typed.into(api.Linking, space=id)
    lines = await visit.session.rehearse(sharing.relink, id, linking.place, linked=linking.linked)
    verb = "Link" if linking.linked else "Unlink"
    visit.ask_first(f"{verb} this space?", lines, f"{verb} it")
    return await visit.session.write(to_redraw.relink, id, linking.place, linked=linking.linked)


@router.post("/{id}/readers")
async def admit_to_private_space(visit: Visiting, id: str) -> Response:
    admitting = visit.typed.into(api.Admitting, space=id)
    if admitting.reads:
        lines = await visit.session.rehearse(sharing.set_reader, id, admitting.email, reads=True)
        visit.ask_first(f"Let {admitting.email} read this space?", lines, "Add the reader")
    space = await visit.session.write(spaces.set_reader, id, admitting.email, reads=admitting.reads)
    return await _changed(visit, space, f"{admitting.email} is {'now' if admitting.reads else 'no longer'} a reader.")


@router.post("/{id}/shares")
async def share_space(visit: Visiting, id: str) -> Response:
    wanted = visit.typed.into(api.Sharing, space=id)
    if wanted.shared:
        lines = await visit.session.rehearse(sharing.share, id, wanted.audience, shared=True)
        visit.ask_first("Share this space outside the company?", lines, "Share it")
    space = await visit.session.write(spaces.share, id, wanted.audience, shared=wanted.shared)
    return await _changed(visit, space, f"{space.name} is shared." if wanted.shared else "That sharing is ended.")


async def _changed(visit: Visit, space: spaces.SpaceView, words: str) -> Response:
    """Go back to a space's page, or to the list if a lead has just taken themselves out of its audience."""
    return visit.done(words, None if await visit.session.read(spaces.lookup, space.id) else "/spaces")


def _further_places(holding: space_contents.SpaceContents, known: list[Place]) -> dict[str, str]:
    """Return the places that a space could still be linked to. None may be a second client's."""
    clients = {each.id for each in known if each.kind == "client" and holding.owner in (None, each.name)}
    for shared in holding.shared_with:
        clients &= {shared.id}
    fitting = {None, *(() if holding.space.public or holding.shared_beyond else clients)}
    linkable = [] if holding.space.side == "person" else known
    return {each.id: each.name for each in linkable if each not in holding.places and each.client in fitting}


def _audiences(holding: space_contents.SpaceContents, known: list[Place]) -> dict[str, str]:
    """Return whom a space could still be shared with. A client's space can go to that client alone."""
    clients = [place for place in known if place.kind == "client" and holding.owner in (None, place.name)]
    anyone = {} if holding.owner or holding.space.public else {spaces.PUBLIC: "Anyone who writes to a worker"}
    return {each.id: f"{each.name}'s contacts" for each in clients if each not in holding.shared_with} | anyone


def _outcome(imported: importing.Imported) -> str:
    if imported.kept:
        return "The note is added. It will be searchable in a moment."
    if imported.duplicates:
        return "That note was already there."
    return f"The note was not kept ({', '.join(imported.dropped_by)})."
