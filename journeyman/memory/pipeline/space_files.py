"""Lists the files that were imported or uploaded into a space, and finds what goes when one is removed."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from datetime import datetime
from itertools import islice
from pathlib import PurePosixPath
from typing import NamedTuple

from journeyman.graph.ids import name_key
from journeyman.graph.records.memory import UPLOADED, FileCopy, Source
from journeyman.graph.records.org import Person
from journeyman.graph.records.spaces import Space
from journeyman.graph.store import Between, Transaction
from journeyman.memory.pipeline import space_contents
from journeyman.memory.pipeline.outdating import Outdated
from journeyman.org import places
from journeyman.org.access import materials
from journeyman.org.access.readers import reader_for
from journeyman.org.spaces import spaces
from journeyman.outcomes import Refused
from journeyman.policy.authority import Caller, is_admin_or
from journeyman.policy.verdict import enforce
from journeyman.redacting import without_secrets

AT_ONCE = 200


class SpaceFile(NamedTuple):
    id: str
    name: str
    source: Source | None
    """What it holds, if that is one document or mail which the caller may read."""
    is_archive: bool
    added_by: str
    added: datetime
    may_change: bool


def listing(tx: Transaction, caller: Caller, name: str, named: str, window: slice) -> list[SpaceFile]:
    """List the files whose sources the caller may see, and those that they uploaded themselves."""
    space, reader = spaces.named(tx, caller, name), reader_for(tx, caller)
    may_add = space_contents.show(tx, caller, space.id).adds_through is not None
    keeps = caller.admin or caller.id in places.leads_of(tx, spaces.linked_places(space))

    def shown() -> Iterator[SpaceFile]:
        for copies in _files(tx, space):
            first = min(copies, key=lambda each: each.slot)
            file_name = without_secrets(PurePosixPath(first.path).name)
            if name_key(named) not in name_key(file_name):
                continue
            sees = materials.sees_all(tx, reader, [each.source for each in copies])
            if sees or _is_own_upload(caller, first):
                person = tx.get(Person, first.by)
                yield SpaceFile(
                    id=first.id,
                    name=file_name,
                    source=tx.get(Source, first.source) if sees and not first.slot else None,
                    is_archive=bool(first.slot),
                    added_by=person.name if person else "",
                    added=max(each.first_seen for each in copies),
                    may_change=may_add and (keeps or first.by == caller.id),
                )

    return list(islice(shown(), window.start, window.stop))


def to_remove(tx: Transaction, caller: Caller, name: str, id: str) -> list[Outdated]:
    """List a file's copies, if the caller may remove it."""
    space, first = spaces.named(tx, caller, name), tx.get(FileCopy, id)
    copies = tx.find(FileCopy, space=space.id, path=first.path) if first and first.space == space.id else []
    copies = [each for each in copies if first and each.by == first.by]
    sees = materials.sees_all(tx, reader_for(tx, caller), [each.source for each in copies])
    if not (first and copies and (sees or _is_own_upload(caller, first))):
        raise Refused("unknown-file", "You know of no such file in this space.", "Choose one from the space's page.")
    leads = places.leads_of(tx, spaces.linked_places(space))
    enforce(is_admin_or(caller, {first.by, *leads}, "who added it, or a lead of its place"))
    if space_contents.show(tx, caller, space.id).adds_through is None:
        raise Refused("other-audience", "You can't change what this space holds.", "Ask a lead of its place.")
    return [Outdated(each) for each in copies]


def replaced_by(tx: Transaction, caller: Caller, name: str, before: Sequence[Outdated], run: str) -> list[Outdated]:
    """List what is left of a file that an import replaces. One of the same name has taken over some or all of it."""
    left = tx.get_many(FileCopy, (each.copy.id for each in before))
    successors = {each.slot: each.source for each in tx.find(FileCopy, run=run)}
    copies = (each.copy for each in to_remove(tx, caller, name, min(left))) if left else ()
    return [Outdated(each, successors.get(each.slot)) for each in copies if each.run != run]


def _is_own_upload(caller: Caller, copy: FileCopy) -> bool:
    return (copy.by, copy.machine) == (caller.id, UPLOADED)


def _files(tx: Transaction, space: Space) -> Iterator[list[FileCopy]]:
    """Yield the copies of each file. Of a large archive, only the first are read."""
    after = None
    while page := tx.find(FileCopy, space=space.id, path=Between(after=after), order="path", limit=AT_ONCE):
        if len(page) == AT_ONCE and page[0].path != page[-1].path:  # the last file may go on in the next page
            page = [each for each in page if each.path != page[-1].path]
        files = defaultdict(list)
        for copy in page:
            files[copy.path, copy.by].append(copy)
        yield from files.values()
        after = page[-1].path
