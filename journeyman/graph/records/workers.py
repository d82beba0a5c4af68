"""Digital workers."""

import re
from datetime import date, datetime
from decimal import Decimal
from typing import Annotated, Literal

from pydantic import AfterValidator, BeforeValidator, Field, JsonValue

from journeyman.graph.records.values import Name
from journeyman.graph.store import Node


def _plain_name(name: str) -> str:
    if not re.fullmatch(r"[^\W_][\w .'-]*", name):
        raise ValueError("may hold only letters, digits, spaces and . ' - _")
    return name


def _written_as_a_date(value: object) -> object:
    if isinstance(value, date) or re.fullmatch(r"[2-8]\d{3}-\d\d-\d\d", str(value)):
        return value
    raise ValueError("must be written as YYYY-MM-DD")


WorkerName = Annotated[Name, AfterValidator(_plain_name)]
EndDate = Annotated[date, BeforeValidator(_written_as_a_date)]
SpendLimit = Annotated[Decimal, Field(ge=0, le=10**9, decimal_places=2, description="US dollars a month")]
CallLimit = Annotated[int, Field(ge=1, le=10**9, description="Model, tool and send calls a day")]
WorkerState = Literal["active", "paused", "retired"]
IN_SERVICE = ("active", "paused")
Autonomy = Literal["drafts-only", "supervised", "unattended"]


class Worker(Node):
    indexed = (
        "key", "state", "master", "backup", "own_backup", "mailbox", "duty_due", "review_due", "paused_for",
        "near_limit_until", "role",
    )  # fmt: skip

    name: str
    key: str
    email: str
    purpose: str
    instructions: str = ""
    """Its master's standing instructions, for a chat model."""
    role: str | None = None
    """Its role's name. Without one, it has every ability."""
    scheduled_until: datetime | None = None
    """The time up to which its role's schedules have been run."""
    master: str
    backup: str
    until: date
    spend_limit: Decimal
    call_limit: int
    spawned_by: str
    spawned: datetime
    listening_since: datetime
    """When it was spawned, in real time, to compare with a mail server's clock."""
    review_due: datetime
    autonomy: Autonomy = "supervised"
    state: WorkerState = "active"
    reason: str = ""
    paused_for: str | None = None
    """The rule that paused it, or `by-hand`."""
    paused_since: datetime | None = None
    paused_by: str | None = None
    """A person's ID, or the system's."""
    successor: str | None = None
    near_limit_until: datetime | None = None
    """The end of the day or month whose limit it has nearly used up."""
    duty_due: datetime | None = None
    """When its timers next need looking at."""
    duty_day: date | None = None
    """When they last were."""
    mailbox: str | None = None
    probe: str | None = None
    """The Message-ID of a round trip through its mailbox that has not come back yet."""

    @property
    def own_backup(self) -> bool:
        """Its master is its backup too, which the first release allowed."""
        return self.master == self.backup


class Review(Node):
    """A decided review. It holds figures and IDs. The words stay with their records, where erasure finds them."""

    indexed = ("worker", "time")

    worker: str
    time: datetime
    by: str
    decision: str
    figures: dict[str, JsonValue] = {}
    """The pack's counts, as they stood."""
    samples: tuple[str, ...] | None = None
    """The replies that the reviewer was shown."""
    removed_places: tuple[str, ...] = ()
    new_terms: dict[str, str] = {}
    """The limits, end date, master or backup that it set."""
