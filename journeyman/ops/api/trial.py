"""Routes that only a trial has."""

from fastapi import APIRouter
from pydantic import Field

from journeyman.graph.records.values import Value
from journeyman.ops.api.access import Server, Signed
from journeyman.org.server import trial_clock

router = APIRouter(tags=["trial"])


class Move(Value):
    days_ahead: float = Field(description="Counted from real time, and no less than it is now")


@router.post("/trial/clock")
async def move_clock(service: Server, session: Signed, body: Move) -> trial_clock.Time:
    """Returns once every actor has the new time, and the timers that fell due have run."""
    return await service.move_clock(session, body.days_ahead)
