"""The threads that workers have handed over to people."""

from fastapi import APIRouter, Response

from journeyman.mailbox.hand_overs import tending
from journeyman.ops.console import paging
from journeyman.ops.console.paging import Filter, Number
from journeyman.ops.console.visit import Visiting
from journeyman.org.people import people

router = APIRouter(prefix="/hand-overs")


@router.get("")
async def list_hand_overs(visit: Visiting, show: Filter = "", page: Number = 1) -> Response:
    return visit.page(
        "hand_overs",
        paged=paging.cut_page(await visit.session.read(tending.listing, show == "all"), page),
        people=await visit.session.read(people.to_pick_from),
    )


@router.post("/{id}")
async def tend_hand_over(visit: Visiting, id: str) -> Response:
    thread = await visit.session.write(tending.tend, id, visit.typed.into(tending.Tending))
    return visit.done(f"Thread {thread.code} is {thread.state.replace('-', ' ')}, and its owner is {thread.owner}.")
