"""Imports uploaded files through the routes that `journeyman import` calls, and keeps their progress in the catalog."""

import asyncio
import logging
import re
import shutil
import tempfile
from collections.abc import Sequence
from contextlib import closing, suppress
from functools import partial
from pathlib import Path, PurePosixPath
from typing import Any, BinaryIO, NamedTuple

from anyio import from_thread, to_thread
from pydantic import BaseModel

from journeyman.graph.records.memory import UPLOADED
from journeyman.graph.records.uploads import Upload
from journeyman.mailbox.reading.folders import printable
from journeyman.memory.pipeline import importing, outdating, space_files, uploads
from journeyman.memory.pipeline.outdating import Outdated
from journeyman.ops.api import memory as api
from journeyman.ops.client.uploading import Origin, Target, send_entries
from journeyman.ops.server.service import Service
from journeyman.ops.uploads.child import Caps
from journeyman.ops.uploads.reading import Reading
from journeyman.org.auth.session import Session
from journeyman.outcomes import Refused, Unavailable

CAPS = Caps()
BEAT_SECONDS = 1
_LONGEST_NAME = 200
"""In bytes."""

log = logging.getLogger(__name__)


class Saved(NamedTuple):
    folder: Path
    names: list[str]


def save(files: Sequence[tuple[str, BinaryIO]]) -> Saved:
    """Copy files into a private folder, which `run` deletes."""
    saved = Saved(Path(tempfile.mkdtemp(prefix="journeyman-upload-")), [])
    try:
        for given, content in files:
            saved.names.append(name := _name_for(given, saved.names))
            with (saved.folder / name).open("xb") as file:
                shutil.copyfileobj(content, file)
    except OSError as error:
        shutil.rmtree(saved.folder)
        raise Unavailable(f"The server couldn't store the files: {error.strerror}.") from error
    return saved


def _name_for(given: str, taken: Sequence[str]) -> str:
    """Keep the last part of a name, since a browser's word on a path isn't to be followed."""
    name = printable(re.split(r"[/\\]", given)[-1]).encode()[-_LONGEST_NAME:].decode(errors="ignore")
    path = PurePosixPath(name if name.strip(". ") else "file")
    names = (path.name, *(f"{path.stem} ({n}){path.suffix}" for n in range(2, len(taken) + 2)))
    return next(each for each in names if each.casefold() not in map(str.casefold, taken))


async def run(service: Service, session: Session, upload: Upload, saved: Saved, replaces: Sequence[Outdated]) -> None:
    """Import saved files, and report how it went. `replaces` is what goes once the new file is in."""
    reading, note = Reading(saved.folder, saved.names, CAPS), service.store.catalog(session.org).write

    async def beat() -> None:
        while True:
            await asyncio.sleep(BEAT_SECONDS)
            with suppress(Unavailable):  # the import itself says so if the store stays away
                await note(uploads.note_progress, upload, reading.done)

    beating = asyncio.create_task(beat())
    try:
        async with service.reading_uploads:
            send = partial(_send, _Routes(session), upload, reading)
            result = await to_thread.run_sync(send, abandon_on_cancel=True)
        if replaces and not result["failed"] and result["kept"] + result["duplicates"]:
            left = await session.read(space_files.replaced_by, upload.space, replaces, upload.run)
            result["replaced"] += await remove(session, left)
        await note(uploads.finish, upload, result)
    except (Refused, Unavailable) as outcome:
        await note(uploads.fail, upload, str(outcome))
    except Exception as error:
        log.exception("Could not import the upload %s", upload.id)
        await note(uploads.fail, upload, f"The server failed ({type(error).__name__}). Its log has the cause.")
    finally:
        beating.cancel()
        reading.stop()
        shutil.rmtree(saved.folder)


async def remove(session: Session, found: Sequence[Outdated]) -> int:
    """Take a file out of a space, and return how many sources went with it."""
    removed = outdating.Removed()
    for start in range(0, len(found), outdating.AT_ONCE):
        removed += await session.write(outdating.remove, found[start : start + outdating.AT_ONCE])
    return removed.removed + removed.replaced


def _send(routes: "_Routes", upload: Upload, reading: Reading) -> dict[str, Any]:
    # Each person has a folder, so a file replaces their own of that name, and never a colleague's.
    folder = Path("/", UPLOADED, upload.by)
    with closing(reading.entries()) as read:
        entries = (each._replace(file=folder / each.file) for each in read)
        origin = Origin(folder, upload.run, UPLOADED, is_gone=lambda path: False)
        return send_entries(routes, entries, origin, Target(upload.space, upload.place, []), keep_missing=True)


class _Routes:
    """The import's routes, called from a thread of the server itself."""

    def __init__(self, session: Session) -> None:
        self._session = session

    def post(self, path: str, /, **body: Any) -> Any:
        answer: BaseModel
        if path == "/imports":
            answer = from_thread.run(api.import_batch, self._session, importing.Batch(**body))
        else:
            answer = from_thread.run(api.end_import, self._session, importing.ImportEnd(**body))
        return answer.model_dump(mode="json")
