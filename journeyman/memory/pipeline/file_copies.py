"""Records which imported file holds which source."""

from collections.abc import Sequence
from datetime import datetime
from typing import Annotated, NamedTuple

from pydantic import Field

from journeyman import clock
from journeyman.graph.ids import stable_id
from journeyman.graph.records.memory import IMPORT, FileCopy, Source
from journeyman.graph.records.spaces import Space
from journeyman.graph.records.values import Value
from journeyman.graph.store import OneOf, Transaction
from journeyman.language.terms import terms
from journeyman.mailbox.letter import Letter
from journeyman.memory.pipeline.identities import id_of, ids_by_path, is_document
from journeyman.memory.pipeline.sources import TakenLetter
from journeyman.org.access import materials
from journeyman.org.access.readers import reader_for
from journeyman.policy.authority import Caller
from journeyman.redacting import without_secrets

Text = Annotated[str, Field(max_length=4096)]


class ImportedFile(Value):
    path: Text = Field(description="In full, with `/` between its parts")
    alone: bool = Field(default=True, description="The letter is all that the file holds")


class ImportRun(NamedTuple):
    """One import."""

    caller: Caller
    space: Space
    id: str
    machine: str


def note(tx: Transaction, run: ImportRun, files: Sequence[ImportedFile], held: Sequence[TakenLetter]) -> list[str]:
    """Record which files hold which sources, and return the caller's other files that hold the same ones."""
    sources, now = tx.get_many(Source, (each.source for each in held)), clock.real_now()
    copies: dict[str, FileCopy] = {}
    for each in (each for each in held if sources[each.source].address.origin.app == IMPORT):
        file, letter = files[each.number], each.letter
        slot = "" if file.alone and not each.attached_to else id_of(run.space, letter)
        copy = copy_of(run, file.path, each.source, slot, letter.ref, now).but(attached_to=each.attached_to)
        copies[copy.id] = copy
        if earlier := _earlier_version(tx, run, file.path, each):
            old = adopted(run, file.path, earlier, slot)
            copies.setdefault(old.id, old)
    known = tx.get_many(FileCopy, copies)
    tx.put_many(
        [
            copy.but(version=known[id].version, first_seen=known[id].first_seen) if id in known else copy
            for id, copy in copies.items()
        ]
    )
    others = (each for each in tx.find(FileCopy, source=OneOf(sources)) if each.run != run.id)
    return sorted({each.path for each in others if (each.by, each.machine) == (run.caller.id, run.machine)})


def copy_of(run: ImportRun, path: str, source: str, slot: str, ref: str, seen: datetime) -> FileCopy:
    return FileCopy(
        id=stable_id("fc", run.caller.id, path, source),
        space=run.space.id,
        path=path,
        machine=run.machine,
        by=run.caller.id,
        source=source,
        slot=slot,
        ref=without_secrets(ref),
        run=run.id,
        first_seen=seen,
        seen=seen,
    )


def adopted(run: ImportRun, path: str, source: Source, slot: str) -> FileCopy:
    """Make a file copy for a source that was stored without its path, as if an earlier import had found it there."""
    return copy_of(
        run._replace(id=""), path, source.id, slot, source.ref, datetime.fromtimestamp(0, source.time.tzinfo)
    )


def without_a_file(tx: Transaction, run: ImportRun, ids: Sequence[str]) -> list[Source]:
    """List the imported sources that have no file, as from an older release, and that the caller may replace."""
    found = [each for each in tx.get_many(Source, ids).values() if each.address.origin.app == IMPORT]
    placed = {each.source for each in tx.find(FileCopy, source=OneOf([each.id for each in found]))} if found else ()
    return [each for each in found if each.id not in placed and may_replace(tx, run, each.address.made_for, each.id)]


def may_replace(tx: Transaction, run: ImportRun, imported_by: str, source: str) -> bool:
    caller = run.caller
    return caller.admin or caller.id == imported_by or materials.sees_all(tx, reader_for(tx, caller), [source])


def _earlier_version(tx: Transaction, run: ImportRun, path: str, held: TakenLetter) -> Source | None:
    """Find the source that a file is an edit of. A name alone doesn't tell, so the words must be alike too."""
    ids = ids_by_path(run.space, path) if is_document(held.letter) else [id_of(run.space, held.letter)]
    candidates = without_a_file(tx, run, [id for id in ids if id != held.source])
    return next((each for each in candidates if each.address.origin.run != run.id and _alike(each, held.letter)), None)


def _alike(source: Source, letter: Letter) -> bool:
    if not is_document(letter) and source.dated and source.time == letter.time:  # under one ID, it is one message
        return True
    old, new = set(terms(source.body)), set(terms(letter.body))
    return 3 * len(old & new) >= min(len(old), len(new))
