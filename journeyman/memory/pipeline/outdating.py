"""The end of an import: what its files no longer hold leaves memory. Nothing is barred, so it can come back."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from pathlib import PurePosixPath
from typing import NamedTuple, Self

from pydantic import AwareDatetime, Field

from journeyman import clock
from journeyman.graph.ids import stable_id
from journeyman.graph.records.memory import FileCopy, Source
from journeyman.graph.records.values import Name, Value
from journeyman.graph.store import Between, OneOf, Transaction
from journeyman.memory.erasure import forgetting
from journeyman.memory.pipeline import file_copies
from journeyman.memory.pipeline.file_copies import ImportRun, Text
from journeyman.memory.pipeline.identities import ids_by_path
from journeyman.memory.queues import to_index
from journeyman.policy.authority import Caller

AT_ONCE, LISTED = 200, 50


class Unwanted(Value):
    path: Text
    ref: str
    thread: str | None = None


class FilesRead(Value):
    run: Name
    machine: Text = ""
    root: Text = Field(min_length=1, description="The file or folder that was imported, in full")
    began: AwareDatetime | None = Field(default=None, description="What another import has seen since then stays")
    unread: list[Text] = Field(default=[], description="Files and folders that are there, but weren't read whole")
    unwanted: list[Unwanted] = Field(default=[], description="Drafts, spam and trash")
    moved: list[Text] = Field(default=[], description="Those of `also_at` that are no longer there")
    keep_missing: bool = False


class Removed(Value):
    replaced: int = Field(default=0, description="Earlier versions of what was edited")
    removed: int = Field(default=0, description="Sources that have gone from their files, or with them")
    removed_from: list[str] = Field(default=[], description=f"The first {LISTED} of those files")

    def __add__(self, other: Self) -> "Removed":
        paths = sorted({*self.removed_from, *other.removed_from})[:LISTED]
        return Removed(
            replaced=self.replaced + other.replaced, removed=self.removed + other.removed, removed_from=paths
        )


class Outdated(NamedTuple):
    copy: FileCopy
    successor: str | None = None
    """The source that has taken its place in the file."""
    stays: bool = False
    """Only the note of its file goes."""


def find(tx: Transaction, run: ImportRun, listing: FilesRead) -> list[Outdated]:
    root = listing.root.rstrip("/")
    below = Between(f"{root}/", f"{root}/\U0010ffff")
    copies = [each for path in (root, below) for each in tx.find(FileCopy, space=run.space.id, path=path)]
    trashed = {(each.path, stable_id("src", run.space.id, each.thread, each.ref)) for each in listing.unwanted}
    paths = {id: path for path, id in trashed}
    adopted = [
        file_copies.adopted(run, paths[each.id], each, each.id)
        for each in file_copies.without_a_file(tx, run, list(paths))
    ]
    adopted += _imported_beside(tx, run, root, [each for each in copies if each.run == run.id])
    files: defaultdict[str, list[FileCopy]] = defaultdict(list)
    for copy in (*copies, *tx.put_many(list({each.id: each for each in adopted}.values()))):
        files[copy.path].append(copy)
    unread, began = set(listing.unread), listing.began or clock.real_now()
    found = [
        Outdated(each, stays=True)
        for each in tx.find(FileCopy, space=run.space.id, path=OneOf(listing.moved))
        if each.by == run.caller.id and any(c.run == run.id for c in tx.find(FileCopy, source=each.source))
    ]
    for path, held in files.items():
        now = {each.slot: each for each in held if each.run == run.id}
        old = [each for each in held if each.run != run.id and each.seen < began and _is_theirs(tx, run, each)]
        whole = not listing.keep_missing and unread.isdisjoint([path, *map(str, PurePosixPath(path).parents)])
        # A script may write each new export to the same name. One with none of the old messages is no edit.
        first = min((each.first_seen for each in held if each.run == run.id), default=None)
        edited = not first or "" in now or any(each.slot in now or first <= each.seen for each in old)
        for each in old:
            if each.slot in now:
                found.append(Outdated(each, now[each.slot].source))
            elif (path, each.slot) in trashed:
                found.append(Outdated(each))
            elif whole:
                found.append(Outdated(each, stays=not edited))
    return sorted(found, key=lambda each: not each.stays)


def remove(tx: Transaction, caller: Caller, found: Sequence[Outdated]) -> Removed:
    """Remove outdated sources, except those that another import has seen since `find`, or another file holds."""
    stored = tx.get_many(FileCopy, (each.copy.id for each in found))
    found = [each for each in found if stored.get(each.copy.id) == each.copy]
    tx.delete(each.copy.id for each in found)
    sources = tx.get_many(Source, (each.copy.source for each in found))
    left = tx.find(FileCopy, source=OneOf(sources))
    held = {each.source for each in left}
    gone = {each.copy.source: each for each in found if not each.stays and each.copy.source not in held}
    for id, each in gone.items():
        if newer := tx.get(Source, each.successor or ""):
            tx.put(newer.but(replaces=list(dict.fromkeys([*newer.replaces, *sources[id].replaces, id]))))
    for attachment in forgetting.with_attachments(tx, gone).values():
        if copies := tx.find(FileCopy, source=attachment.id):  # it outlasts an edit of its message
            tx.put(attachment.but(attached_to=max(copies, key=lambda each: each.seen).attached_to))
    for id in held:
        _rename(tx, tx.need(Source, id), [each.ref for each in left if each.source == id and not each.slot])
    forgetting.forget(tx, gone, caller.id, for_good=False)
    missing = [each.copy.path for each in gone.values() if not each.successor]
    return Removed(replaced=len(gone) - len(missing), removed=len(missing), removed_from=missing)


def _is_theirs(tx: Transaction, run: ImportRun, copy: FileCopy) -> bool:
    """Tell whether an import may replace a file copy. The same path on a colleague's own machine is another file."""
    if copy.by == run.caller.id:
        return True
    return copy.machine == run.machine and file_copies.may_replace(tx, run, copy.by, copy.source)


def _rename(tx: Transaction, source: Source, refs: list[str]) -> None:
    """Rename a source after a file that is still there, so that its citations name one."""
    if refs and source.ref not in refs and forgetting.stands_alone(tx, source):
        untitled = source.subject == PurePosixPath(source.ref).name
        subject = PurePosixPath(refs[0]).name if untitled else source.subject
        to_index.queue(tx, [tx.put(source.but(ref=refs[0], subject=subject))])


def _imported_beside(tx: Transaction, run: ImportRun, root: str, now: list[FileCopy]) -> Iterator[FileCopy]:
    """Give paths to documents that were stored without, where half of their import has turned up in one folder."""
    paths = OneOf([each.path for each in now if not each.slot])
    copies = [each for each in tx.find(FileCopy, space=run.space.id, path=paths) if each.run in (run.id, "")]
    sources = tx.get_many(Source, (each.source for each in copies))
    folders = Counter(
        (source.address.origin.run, each.path.removesuffix(source.ref))
        for each in copies
        if (source := sources[each.source]).address.origin.run != run.id
        and source.id in ids_by_path(run.space, each.path)
    )
    imports: defaultdict[str, dict[str, str]] = defaultdict(dict)
    for source in forgetting.stored(tx, [run.space.id]) if folders else ():
        if source.id == stable_id("src", source.space, source.ref, source.ref):
            imports[source.address.origin.run][source.id] = source.ref
    present = {each.path for each in now}
    for (earlier, folder), count in folders.items():
        inside = [id for id, ref in imports[earlier].items() if f"{folder}{ref}".startswith(f"{root}/")]
        if 2 * count >= len(inside):
            moved = [sources[id] for id in inside if id in sources and f"{folder}{sources[id].ref}" not in present]
            for source in (*file_copies.without_a_file(tx, run, inside), *moved):
                yield file_copies.adopted(run, f"{folder}{source.ref}", source, "")
