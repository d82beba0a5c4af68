"""Messages and threads that mix two clients, for a lead to sort out."""

from fastapi import APIRouter, Response

from journeyman.ops.api import spaces as api
from journeyman.ops.console import paging
from journeyman.ops.console.visit import Visiting

router = APIRouter(prefix="/held")


@router.get("")
async def list_held(visit: Visiting, page: paging.Number = 1) -> Response:
    return visit.page("held", paged=paging.cut_page((await api.list_held(visit.session)).held, page))


@router.post("/{id}/release")
async def release_held(visit: Visiting, id: str) -> Response:
    release = visit.typed.into(api.Release)
    await api.release_held(visit.session, id, release)
    return visit.done(
        f"The thread is now {release.client}'s." if release.client else "Its sender alone will be answered."
    )


@router.post("/{id}/drop")
async def drop_held(visit: Visiting, id: str) -> Response:
    await api.drop_held(visit.session, id)
    return visit.done("The message is dropped.")
