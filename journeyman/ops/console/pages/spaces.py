"""Spaces: what they hold, who sees them, and adding a note to one."""

from fastapi import APIRouter, Response
from pydantic import Field

from journeyman import clock
from journeyman.documents.text import as_text
from journeyman.graph.ids import new_id, stable_id
from journeyman.graph.records.org import Place
from journeyman.graph.records.values import Name, Value
from journeyman.mailbox.letter import Letter, Party
from journeyman.memory.pipeline import importing, space_contents, space_files, uploads
from journeyman.memory.pipeline.importing import Batch
from journeyman.ops.api import memory as memory_api
from journeyman.ops.api import spaces as api
from journeyman.ops.api.bodies import LARGEST_UPLOAD
from journeyman.ops.console import paging
from journeyman.ops.console.paging import Filter, Number
from journeyman.ops.console.visit import MOST_FILES, Visit, Visiting
from journeyman.org import places
from journeyman.org.people import people
from journeyman.org.spaces import spaces

router = APIRouter(prefix="/spaces")
LONGEST_NOTE = 50_000


class NoteForm(Value):
    title: Name | None = None
    text: str = Field(max_length=LONGEST_NOTE)


@router.get("")
async def list_spaces(visit: Visiting, name: Filter = "", place: Filter = "", page: Number = 1) -> Response:
    session = visit.session
    return visit.page(
        "spaces",
        paged=paging.page_of(await session.read(space_contents.listing, name, place, paging.window(page)), page),
        places={each.id: each.name for each in await session.read(places.known)},
        to_fill={each.id: each.name for each in await session.read(space_contents.places_to_fill)},
        longest_note=LONGEST_NOTE,
    )


@router.post("")
async def add_note(visit: Visiting) -> Response:
    note, author = visit.typed.into(NoteForm), visit.viewer.person
    text, title = as_text(note.text), note.title or ""
    ref = stable_id("note", title, text)  # so a form that is sent twice adds one note
    sender = Party(author.email, author.name)
    letter = Letter(ref=ref, thread=ref, sender=sender, subject=title, time=clock.now(), body=text, is_mail=False)
    batch = visit.typed.into(Batch, only=visit.typed.listed("only"), run=new_id("run"), letters=[letter])
    imported = await memory_api.import_batch(visit.service, visit.session, batch)
    return visit.done(_outcome(imported), f"/spaces/{imported.space}")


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
        unlinked={place.id: place.name for place in known if place not in holding.places},
        audiences=_audiences(holding, known) if keeping.leads else {},
        people=await session.read(people.to_pick_from) if keeps and holding.space.private else [],
        longest_note=LONGEST_NOTE,
    )


@router.post("/{id}/links")
async def link_space(visit: Visiting, id: str) -> Response:
    linking = visit.typed.into(api.Linking, space=id)
    space = await api.link_space(visit.session, linking)
    return await _changed(visit, space, f"{space.name} is now linked to {', '.join(space.places)}.")


@router.post("/{id}/readers")
async def admit_to_private_space(visit: Visiting, id: str) -> Response:
    admitting = visit.typed.into(api.Admitting, space=id)
    space = await api.admit_to_private_space(visit.session, admitting)
    return await _changed(visit, space, f"{admitting.email} is {'now' if admitting.reads else 'no longer'} a reader.")


@router.post("/{id}/shares")
async def share_space(visit: Visiting, id: str) -> Response:
    sharing = visit.typed.into(api.Sharing, space=id)
    space = await api.share_space(visit.session, sharing)
    return await _changed(visit, space, f"{space.name} is shared." if sharing.shared else "That sharing is ended.")


async def _changed(visit: Visit, space: spaces.SpaceView, words: str) -> Response:
    """Go back to a space's page, or to the list if a lead has just taken themselves out of its audience."""
    return visit.done(words, None if await visit.session.read(spaces.lookup, space.id) else "/spaces")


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
