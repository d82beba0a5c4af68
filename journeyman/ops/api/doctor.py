"""The route that examines a server."""

from fastapi import APIRouter
from pydantic import Field

from journeyman.graph.records.values import Value
from journeyman.ops.api.access import Server, Signed
from journeyman.ops.doctor import examining
from journeyman.ops.doctor.findings import DoctorReport

router = APIRouter(tags=["org"])


class Examination(Value):
    wait: int = Field(default=60, ge=1, le=240, description="Seconds that a test message has to come back")


@router.post("/doctor")
async def examine(service: Server, session: Signed, body: Examination) -> DoctorReport:
    """For admins. It sends a test message through each mailbox."""
    return await examining.examine(service, session, body.wait)
