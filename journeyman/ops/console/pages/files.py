"""A space's files: adding, replacing and removing them, and the report of an upload."""

from anyio import to_thread
from fastapi import APIRouter, Response
from fastapi.responses import RedirectResponse
from starlette.background import BackgroundTask

from journeyman.memory.pipeline import space_contents, space_files, uploads
from journeyman.memory.rehearsals import removing
from journeyman.ops.console.visit import Visiting
from journeyman.ops.uploads import running
from journeyman.outcomes import Refused, Unavailable

router = APIRouter(prefix="/spaces/{id}")


@router.post("/uploads")
async def upload_files(visit: Visiting, id: str) -> Response:
    files, replaces, session = visit.typed.files("files"), visit.typed.get("replaces"), visit.session
    if not files or (replaces and len(files) > 1):
        raise Refused("bad-input", "No file was chosen." if not files else "One file replaces another.", "Choose one.")
    # A browser can't post files a second time, so their form asks beforehand, with a box for each outside audience.
    if unasked := set((await session.read(space_contents.show, id)).outsiders) - set(visit.typed.all("outsiders")):
        message = f"Outside the company, {' and '.join(sorted(unasked))} can read this space."
        raise Refused("outside-audience", message, "Tick that they may read the files, and choose those again.")
    old = await session.read(space_files.to_remove, id, replaces) if replaces else []
    size = sum(each.size or 0 for each in files)
    upload = await session.write(uploads.begin, id, visit.typed.need("place"), len(files), size)
    try:
        saved = await to_thread.run_sync(running.save, [(each.filename or "", each.file) for each in files])
    except Unavailable as outage:
        await visit.service.store.catalog(session.org).write(uploads.fail, upload, str(outage))
        raise
    response = RedirectResponse(f"/spaces/{upload.space}", 303)
    response.background = BackgroundTask(running.run, visit.service, session, upload, saved, old)
    return response


@router.get("/progress")
async def show_upload(visit: Visiting, id: str) -> Response:
    """A running upload's progress. Once it has ended, the page is loaded again, with the report and the new files."""
    upload = await visit.session.read(uploads.latest, id)
    if upload and upload.counts is None and upload.fault is None:
        return visit.page("upload_report", upload=upload)
    return Response(headers={"HX-Refresh": "true"})


@router.post("/report/dismiss")
async def dismiss_report(visit: Visiting, id: str) -> Response:
    await visit.session.write(uploads.dismiss, id)
    return visit.done("The report is put away.")


@router.post("/files/{file}/remove")
async def remove_file(visit: Visiting, id: str, file: str) -> Response:
    visit.ask_first("Remove this file?", await visit.session.rehearse(removing.remove_file, id, file), "Remove it")
    if await running.remove(visit.session, await visit.session.read(space_files.to_remove, id, file)):
        return visit.done("The file is removed.")
    return visit.done("The file is removed. Its text stays, because another file here has the same.")
