"""Importing an archive into a space, a batch at a time."""

from datetime import datetime
from typing import Self

from pydantic import Field, model_validator

from journeyman import clock
from journeyman.graph.records.memory import IMPORT, Chore, Origin, Source
from journeyman.graph.records.org import EVERYONE, Place
from journeyman.graph.records.spaces import Space
from journeyman.graph.records.values import Email, Name, Value
from journeyman.graph.store import OneOf, Transaction
from journeyman.mailbox.letter import Letter
from journeyman.memory.pipeline import file_copies, outdating, sources
from journeyman.memory.pipeline.file_copies import ImportedFile, ImportRun, Text
from journeyman.memory.pipeline.outdating import FilesRead
from journeyman.memory.queues import to_extract, to_index
from journeyman.org import places
from journeyman.org.access import materials
from journeyman.org.access.readers import reader_for
from journeyman.org.audit import audit
from journeyman.org.auth.session import Session
from journeyman.org.people import directory
from journeyman.org.spaces import spaces
from journeyman.outcomes import Refused
from journeyman.policy.authority import Caller, is_admin_or
from journeyman.policy.verdict import enforce


class Batch(Value):
    space: Name
    place: Name
    only: list[Email] = Field(default=[], description="Makes a new space private to these people and workers")
    run: Name = Field(description="The same for all the batches of one import")
    letters: list[Letter] = Field(max_length=500)
    files: list[ImportedFile] = Field(
        default=[], description="Where each letter was read, so that edits can replace it"
    )
    machine: Text = Field(default="", description="Where those files are")

    @model_validator(mode="after")
    def _a_file_for_each(self) -> Self:
        if self.files and len(self.files) != len(self.letters):
            raise ValueError("give one of `files` for each of `letters`, or none")
        return self


class Imported(sources.Tally):
    space: str
    crowded: bool = Field(description="The extractor's queue is half full. Wait before the next batch")
    time: datetime = Field(description="When it was taken. Give the first batch's as `began` when the import ends")
    also_at: list[str] = Field(description="Your other files on this machine that held the same, and may have moved")


class ImportEnd(FilesRead):
    space: Name
    place: Name


class Backlog(Value):
    waiting: int
    failed: int


async def take_in(session: Session, batch: Batch) -> Imported:
    """Import a batch. The queue is counted first: a write that counted it would be redone at each extractor's step."""
    return await session.write(import_batch, batch, await session.read(lambda tx, _: tx.count(Chore)))


def import_batch(tx: Transaction, caller: Caller, batch: Batch, waiting: int | None = None) -> Imported:
    space = _space_for(tx, caller, batch)
    waiting = tx.count(Chore) if waiting is None else waiting
    if batch.letters and waiting >= to_index.MOST_WAITING:  # some may be a rebuild's, which don't count there
        to_index.check_room(tx)
    now, paths = clock.real_now(), [file.path for file in batch.files]
    tally, held = sources.take(tx, space, batch.letters, caller.id, Origin(app=IMPORT, run=batch.run), paths)
    also_at = (
        file_copies.note(tx, ImportRun(caller, space, batch.run, batch.machine), batch.files, held) if paths else []
    )
    if tally.kept:
        audit.record(tx, caller.id, "source.import", space.id, kept=tally.kept)
    crowded = 2 * (waiting + tally.kept + tally.attachments) > to_index.MOST_WAITING
    return Imported(space=space.id, crowded=crowded, time=now, also_at=also_at, **tally.model_dump())


def outdated(tx: Transaction, caller: Caller, ending: ImportEnd) -> list[outdating.Outdated]:
    """List what the files that an import has read no longer hold."""
    _place_for(tx, caller, ending.place)
    if spaces.lookup(tx, caller, ending.space) is None:
        return []
    space = _space_for(tx, caller, Batch(space=ending.space, place=ending.place, run=ending.run, letters=[]))
    return outdating.find(tx, ImportRun(caller, space, ending.run, ending.machine), ending)


def space_to_fill(tx: Transaction, caller: Caller, name: str, place: str) -> Space:
    """Return a space that exists, if the caller may import into it."""
    return _space_for(tx, caller, Batch(space=spaces.named(tx, caller, name).id, place=place, run="-", letters=[]))


def backlog(tx: Transaction, caller: Caller, name: str) -> Backlog:
    space = spaces.named(tx, caller, name)
    waiting = tx.count(Chore, space=space.id) + to_extract.waiting(tx, space.id)
    failed = tx.count(Source, space=space.id, failed=True)
    if (waiting or failed) and not caller.admin:
        walled = materials.walled_threads(tx, reader_for(tx, caller), space.id)
        sources = tx.find(Source, thread=OneOf(walled))
        waiting -= to_index.waiting_among(tx, sources) + to_extract.waiting_among(tx, walled)
        failed -= sum(each.failed for each in sources)
    return Backlog(waiting=waiting, failed=failed)


def _place_for(tx: Transaction, caller: Caller, name: str) -> Place:
    place = places.named(tx, caller, name)
    may_write = place.id == EVERYONE or places.holds(tx, caller.id, place.id, "member", "lead")
    enforce(is_admin_or(caller, {caller.id} if may_write else set(), f"a member of {place.name}"))
    return place


def _space_for(tx: Transaction, caller: Caller, batch: Batch) -> Space:
    place = _place_for(tx, caller, batch.place)
    readers = frozenset(directory.colleague(tx, email).id for email in batch.only)
    if readers and not caller.admin and caller.id not in readers:
        raise Refused("not-a-reader", "You would not see this space yourself.", "Add your own address with `--only`.")
    space = spaces.lookup(tx, caller, batch.space)
    if space is None:
        return spaces.create_archive(tx, caller, batch.space, place, batch.only)
    facts = materials.of_spaces(tx, [space.id])[space.id]
    # Importing must never show a text to more people, or to others, than the command named.
    if place.id not in facts.places or (readers and readers != facts.private_to):
        message = f"The space {space.name} exists, with another audience."
        raise Refused("other-audience", message, "Choose a new name, or change its audience with `journeyman space`.")
    wider = facts.public or facts.shared_with or len(facts.places) > 1
    if wider and is_admin_or(caller, places.leads_of(tx, [place.id]), "a lead"):
        message = f"The space {space.name} is also open to others than {place.name}."
        raise Refused("other-audience", message, "Choose a new name, or ask a lead to import it.")
    return space
