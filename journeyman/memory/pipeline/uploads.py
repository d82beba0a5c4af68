"""Keeps the progress and the report of an upload, so that any replica of the server can show them."""

from collections.abc import Mapping
from datetime import timedelta
from typing import Any

from journeyman import clock
from journeyman.graph.ids import new_id, stable_id
from journeyman.graph.records.uploads import Upload
from journeyman.graph.store import Transaction
from journeyman.memory.pipeline import importing
from journeyman.org.spaces import spaces
from journeyman.outcomes import Refused
from journeyman.policy.authority import Caller
from journeyman.redacting import without_secrets

SILENT_FOR = timedelta(minutes=2)
INTERRUPTED = "The server stopped before the end. Add the files again: what is already there won't be doubled."


def begin(tx: Transaction, caller: Caller, space: str, place: str, files: int, size: int) -> Upload:
    target = importing.space_to_fill(tx, caller, space, place)
    if before := latest(tx, caller, target.id):
        if _is_running(before):
            raise Refused("upload-running", "Your last files are still being read.", "Wait for their report.")
        tx.delete([before.id])
    id, run = _id(caller, target.id), new_id("run")
    return tx.put(
        Upload(
            id=id, space=target.id, place=place, by=caller.id, run=run, files=files, size=size, beat=clock.real_now()
        )
    )


def latest(tx: Transaction, caller: Caller, space: str) -> Upload | None:
    upload = tx.get(Upload, _id(caller, spaces.named(tx, caller, space).id))
    if upload and _is_running(upload) and clock.real_now() - upload.beat > SILENT_FOR:
        return upload.but(fault=INTERRUPTED)
    return upload


def dismiss(tx: Transaction, caller: Caller, space: str) -> None:
    if (upload := latest(tx, caller, space)) and not _is_running(upload):
        tx.delete([upload.id])


def note_progress(tx: Transaction, upload: Upload, done: int) -> None:
    _change(tx, upload, done=done)


def finish(tx: Transaction, upload: Upload, result: Mapping[str, Any]) -> None:
    """`result` is what `journeyman import` gives."""
    counts = {name: value for name, value in result.items() if isinstance(value, int)}
    failures = [(without_secrets(each["where"]), without_secrets(each["reason"])) for each in result["failures"]]
    _change(tx, upload, counts=counts, dropped_by=result["dropped_by"], failures=failures)


def fail(tx: Transaction, upload: Upload, why: str) -> None:
    _change(tx, upload, fault=why)


def _change(tx: Transaction, upload: Upload, **changes: object) -> None:
    if (stored := tx.get(Upload, upload.id)) and stored.run == upload.run:
        tx.put(stored.but(beat=clock.real_now(), **changes))


def _is_running(upload: Upload) -> bool:
    return upload.counts is None and upload.fault is None


def _id(caller: Caller, space: str) -> str:
    return stable_id("up", caller.id, space)
