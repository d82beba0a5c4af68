"""The client's side of an import: it reads the archive here, and posts it in batches."""

import os
import socket
import time
from collections import Counter
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, NamedTuple, Protocol, TypeVar

from rich.progress import Progress

from journeyman.graph.ids import new_id
from journeyman.mailbox.letter import Letter
from journeyman.mailbox.reading.archives import ArchiveEntry, Failure, read_entries
from journeyman.mailbox.reading.folders import files_in
from journeyman.ops.client.client import Client
from journeyman.outcomes import Refused

BATCH_LETTERS, BATCH_CHARACTERS = 100, 1_000_000
FAILURES_LISTED = 50
UNWANTED_AT_ONCE = 10_000
UNSUPPORTED = "It is neither mail nor a document of a known format."
T = TypeVar("T")


class Target(NamedTuple):
    space: str
    place: str
    only: list[str]


class Origin(NamedTuple):
    """Where one import's files are."""

    root: Path
    run: str
    machine: str
    is_gone: Callable[[str], bool]
    """Tells whether a file that was imported earlier is no longer there."""


class Routes(Protocol):
    def post(self, path: str, /, **body: Any) -> Any: ...


class _Count:
    """What the client itself learns from the files."""

    def __init__(self, root: Path) -> None:
        self._root = root
        self._resolved = root.resolve() if root.is_dir() else root.parent.resolve() / root.name
        self.dropped: Counter[str] = Counter()
        self.failures: list[Failure] = []
        self.unopened: list[Failure] = []
        self.unsupported: list[Failure] = []
        self.partly_read: list[Failure] = []
        self.attachments = self.hidden = 0
        self.unread: set[str] = set()
        self.unwanted: list[dict[str, Any]] = []

    def to_send(self, entries: Iterator[ArchiveEntry]) -> Iterator[tuple[Letter, dict[str, Any]]]:
        for entry in entries:
            item, path = entry.item, self.full(entry.file)
            self.dropped.update([entry.left_out] if entry.left_out else [])
            if not isinstance(item, Letter):
                self.failures += [item] if item else []
                self.unread.add(path)
                continue
            self.attachments += len(item.enclosures) + len(entry.unsupported)
            if entry.left_out:
                self.unwanted.append({"path": path, "ref": item.ref, "thread": item.thread})
                continue
            self.hidden += item.hidden + sum(each.hidden for each in item.enclosures)
            where = f", attached to {item.ref}"
            for each in item.enclosures:
                if each.fault:
                    (self.partly_read if each.text else self.unopened).append(Failure(each.name + where, each.fault))
            self.partly_read += [Failure(item.ref, item.unread)] if item.unread else []
            self.unsupported += [Failure(name + where, UNSUPPORTED) for name in entry.unsupported]
            yield item, {"path": path, "alone": entry.alone}

    def full(self, file: Path) -> str:
        """Return a file's full path, which is the same whichever folder above it was imported."""
        path = self._resolved / file.relative_to(self._root)
        return os.fsencode(path.as_posix()).decode(errors="backslashreplace")


def upload(
    api: Client, path: Path, target: Target, progress: Progress, *, wait: bool, keep_missing: bool = False
) -> dict[str, Any]:
    reading, emptied = progress.add_task("Reading", total=None), None
    try:
        entries = read_entries(path, lambda done, total: progress.update(reading, completed=done, total=total))
    except Refused as refusal:
        if refusal.rule != "archive-empty":
            raise
        # Its last file may have gone since the last import.
        entries, emptied = (ArchiveEntry(each.path, None, each.skipped) for each in files_in(path)), refusal
    origin = Origin(path, new_id("run"), socket.gethostname(), is_gone=lambda each: not os.path.lexists(each))
    result = send_entries(api, entries, origin, target, keep_missing=keep_missing, emptied=emptied)
    if wait:
        follow(progress, lambda: api.get("/imports/backlog", space=result["space"])["waiting"])
        if broken := api.get("/imports/backlog", space=result["space"])["failed"]:
            reason = f"{broken} of its sources could not be extracted. The server's log has the cause."
            result["failures"].append({"where": target.space, "reason": reason})
    return result


def send_entries(
    api: Routes,
    entries: Iterator[ArchiveEntry],
    origin: Origin,
    target: Target,
    *,
    keep_missing: bool,
    emptied: Refused | None = None,
) -> dict[str, Any]:
    """Post what was read, end the import, and count it. `emptied` is raised if there was nothing to remove either."""
    count, run = _Count(origin.root), {"run": origin.run, "machine": origin.machine}
    counts, also_at = Counter(kept=0, duplicates=0, attachments=0), set[str]()
    space, began = target.space, None
    for batch in _batches(count.to_send(entries)):
        if emptied:  # it makes no space
            break
        letters, files = [letter.model_dump(mode="json") for letter, _ in batch], [file for _, file in batch]
        tally = api.post("/imports", **target._asdict(), **run, letters=letters, files=files)
        space, began = tally["space"], began or tally["time"]
        counts.update({name: tally[name] for name in counts})
        count.dropped.update(tally["dropped_by"])
        also_at.update(tally["also_at"])
        while tally["crowded"]:
            time.sleep(1)
            tally["crowded"] = api.post("/imports", **target._asdict(), **run, letters=[])["crowded"]
    ending = {
        "space": space,
        "place": target.place,
        "root": count.full(origin.root),
        "began": began,
        "keep_missing": keep_missing,
        "unread": sorted(count.unread),
        "moved": list(filter(origin.is_gone, also_at)),
    }
    removed = _end(api, run | ending, count.unwanted)
    if emptied and not removed["removed"]:
        raise emptied
    unread = [*count.unopened, *count.unsupported]
    return {
        "space": space,
        "read": counts["kept"] + counts["duplicates"] + count.dropped.total() + len(count.failures),
        **counts,
        "dropped": count.dropped.total(),
        "failed": len(count.failures),
        **removed,
        "attachments_dropped": count.attachments - counts["attachments"] - len(unread),
        "attachments_failed": len(unread),
        "hidden": count.hidden,
        "dropped_by": dict(count.dropped),
        "failures": [failure._asdict() for failure in [*count.failures, *count.partly_read, *unread][:FAILURES_LISTED]],
    }


def _end(api: Routes, ending: dict[str, Any], unwanted: list[dict[str, Any]]) -> dict[str, Any]:
    """End an import, in several requests if an export's spam is more than one holds."""
    pages = [unwanted[start : start + UNWANTED_AT_ONCE] for start in range(0, len(unwanted) or 1, UNWANTED_AT_ONCE)]
    parts = [api.post("/imports/end", **ending, unwanted=page) for page in pages]
    totals = {name: sum(part[name] for part in parts) for name in ("replaced", "removed")}
    return totals | {"removed_from": [path for part in parts for path in part["removed_from"]]}


def follow(progress: Progress, left: Callable[[], int]) -> None:
    """Show the extractor's progress until no work is left."""
    waiting = total = left()
    task = progress.add_task("Indexing", total=total)
    while waiting:
        time.sleep(0.2)
        waiting = left()
        progress.update(task, completed=total - waiting)


def _batches(items: Iterator[tuple[Letter, T]]) -> Iterator[list[tuple[Letter, T]]]:
    """Group letters by number and size, headers included. The last batch may be empty, so there is always one."""
    batch: list[tuple[Letter, T]] = []
    size = 0
    for item in items:
        batch.append(item)
        size += len(item[0].model_dump_json())
        if len(batch) == BATCH_LETTERS or size > BATCH_CHARACTERS:
            yield batch
            batch, size = [], 0
    yield batch
