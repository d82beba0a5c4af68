"""A person's approval of one message or one tool call."""

from datetime import datetime
from typing import Literal

from journeyman.graph.store import Node

ApprovalState = Literal["waiting", "approved", "used", "rejected", "expired", "failed", "void"]
"""One is `failed` where nobody may see it, and `void` where what it was for has changed or gone."""
PENDING = ("waiting", "approved")


class Approval(Node):
    indexed = ("worker", "request", "message", "state", "due", "made")

    worker: str
    request: str
    message: str | None = None
    """The reply that it is for. Without one, it is for a tool call."""
    tool: str = ""
    arguments: str = ""
    """Kept only while it waits."""
    digest: str
    """Of all that it allows."""
    sources: tuple[str, ...]
    clients: tuple[str, ...]
    tool_places: tuple[tuple[str, ...], ...] = ()
    """For each outside tool whose result it may hold, the places that the tool was granted for."""
    state: ApprovalState = "waiting"
    made: datetime
    expires: datetime
    due: datetime | None = None
    """When its timers next need looking at, by the org's calendar."""
    asked: tuple[str, ...] = ()
    mailed: tuple[str, ...] = ()
    """Those of the people asked who have since had a mail about this worker's approvals."""
    last_call: bool = False
    """The backup has been told that it is about to expire."""
    decided_by: str | None = None
    edited: bool = False
