"""Routes for the threads that workers have handed over to people."""

from fastapi import APIRouter

from journeyman.graph.records.values import Name, Value
from journeyman.mailbox.hand_overs import tending
from journeyman.mailbox.hand_overs.tending import HandOverView, Tending
from journeyman.ops.api.access import Signed

router = APIRouter(prefix="/hand-overs", tags=["hand-overs"])


class HandOvers(Value):
    hand_overs: list[HandOverView]


@router.get("")
async def list_hand_overs(session: Signed, ended: bool = False) -> HandOvers:
    """Those that the caller is responsible for, or that their workers handed over."""
    return HandOvers(hand_overs=await session.read(tending.listing, ended))


@router.post("/{id}")
async def tend_hand_over(session: Signed, id: Name, body: Tending) -> HandOverView:
    """Takes it, closes it, hands it back or passes it on. Its code will do for its ID."""
    return await session.write(tending.tend, id, body)
