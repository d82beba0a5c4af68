"""Routes for the notes that people paste into a space."""

from fastapi import APIRouter

from journeyman.graph.records.values import Name, Value
from journeyman.memory.pipeline import importing, notes
from journeyman.memory.rehearsals import removing, sharing
from journeyman.ops.api.access import Done, Limit, Preview, Server, Signed

router = APIRouter(prefix="/notes", tags=["memory"])


class Notes(Value):
    notes: list[notes.NoteView]


@router.post("")
async def add_note(session: Signed, note: notes.NewNote, dry_run: bool = False) -> importing.Imported | Preview:
    if dry_run:
        return Preview(lines=await session.rehearse(sharing.fill_space, note.batch()))
    return await session.write(notes.add, note)


@router.get("")
async def list_notes(service: Server, session: Signed, space: Name, limit: Limit = 50) -> Notes:
    """The latest first."""
    found = await session.read(notes.listing, space, slice(limit))
    await service.note_reading(session, "notes", (each.id for each in found))
    return Notes(notes=found)


@router.put("/{id}")
async def correct_note(
    session: Signed, id: Name, words: notes.NoteWords, dry_run: bool = False
) -> notes.NoteView | Preview:
    """For its author. The corrected note has a new ID."""
    if dry_run:
        return Preview(lines=await session.rehearse(sharing.correct_note, id, words))
    return await session.write(notes.correct, id, words)


@router.delete("/{id}")
async def remove_note(session: Signed, id: Name, dry_run: bool = False) -> Done | Preview:
    if dry_run:
        return Preview(lines=await session.rehearse(removing.remove_note, id))
    await session.write(notes.remove, id)
    return Done()
