"""The client's side of an import: it reads the archive here, and posts it in batches."""

import time
from collections import Counter
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, NamedTuple

from rich.progress import Progress

from journeyman.graph.ids import new_id
from journeyman.mailbox.letter import Letter
from journeyman.mailbox.reading.archives import Failure, read_archive
from journeyman.ops.client import Client

BATCH_LETTERS, BATCH_CHARACTERS = 100, 1_000_000
FAILURES_LISTED = 50


class Target(NamedTuple):
    space: str
    place: str
    only: list[str]


def upload(api: Client, path: Path, target: Target, progress: Progress, *, wait: bool) -> dict[str, Any]:
    reading, run = progress.add_task("Reading", total=None), new_id("run")
    counts: Counter[str] = Counter()
    dropped: Counter[str] = Counter()
    failures: list[Failure] = []
    unopened: list[Failure] = []
    attachments = 0
    items = read_archive(path, lambda done, total: progress.update(reading, completed=done, total=total))
    for letters in _batches(items, failures):
        unopened += [
            Failure(f"{each.name}, attached to {letter.ref}", each.fault)
            for letter in letters
            for each in letter.enclosures
            if each.fault
        ]
        body = [letter.model_dump(mode="json") for letter in letters]
        tally = api.post("/imports", **target._asdict(), run=run, letters=body)
        counts.update(kept=tally["kept"], duplicates=tally["duplicates"])
        attachments += tally["attachments"]
        dropped.update(tally["dropped_by"])
        while tally["crowded"]:
            time.sleep(1)
            tally["crowded"] = api.post("/imports", **target._asdict(), run=run, letters=[])["crowded"]
    result = {
        "space": tally["space"],
        "read": counts.total() + dropped.total() + len(failures),
        **counts,
        "dropped": dropped.total(),
        "failed": len(failures),
        "attachments": attachments,
        "dropped_by": dict(dropped),
        "failures": [failure._asdict() for failure in [*failures, *unopened][:FAILURES_LISTED]],
    }
    if wait:
        follow(progress, lambda: api.get("/imports/backlog", space=tally["space"])["waiting"])
        if unread := api.get("/imports/backlog", space=tally["space"])["failed"]:
            reason = f"{unread} of its sources could not be extracted. The server's log has the cause."
            result["failures"].append({"where": target.space, "reason": reason})
    return result


def follow(progress: Progress, left: Callable[[], int]) -> None:
    """Shows the extractor's work until none is left."""
    waiting = total = left()
    task = progress.add_task("Indexing", total=total)
    while waiting:
        time.sleep(0.2)
        waiting = left()
        progress.update(task, completed=total - waiting)


def _batches(items: Iterator[Letter | Failure], failures: list[Failure]) -> Iterator[list[Letter]]:
    """The last batch may be empty, so there is always one. Headers count towards its size."""
    batch: list[Letter] = []
    size = 0
    for item in items:
        if isinstance(item, Failure):
            failures.append(item)
            continue
        batch.append(item)
        size += len(item.model_dump_json())
        if len(batch) == BATCH_LETTERS or size > BATCH_CHARACTERS:
            yield batch
            batch, size = [], 0
    yield batch
