"""Work that outlasts one message, and the steps that are taken for one."""

from datetime import datetime
from typing import Literal

from journeyman.graph.records.conversations import Call
from journeyman.graph.records.values import Value
from journeyman.graph.store import Node

JobState = Literal["waiting", "running", "done", "cancelled", "failed"]
OPEN = ("waiting", "running")


class Edition(Value):
    """One version of a job."""

    time: datetime
    by: str
    run: str
    """The request in which it changed."""
    state: JobState
    due: datetime | None


class Job(Node):
    indexed = ("worker", "asker", "state", "due", "request", "listens_in")

    worker: str
    asker: str
    request: str
    """The message that asked for it."""
    call: Call
    title: str
    client: str | None
    basis: tuple[str, ...] = ()
    """The sources that had been read when it was worded."""
    tool_places: tuple[tuple[str, ...], ...] = ()
    """For each outside tool that had answered by then, the places that it was granted for."""
    state: JobState = "waiting"
    due: datetime | None
    """By the org's calendar."""
    rule: str | None = None
    """How it repeats, as an iCalendar RRULE."""
    zone: str | None = None
    """The time zone that the rule is in, where that has a name."""
    in_thread: bool = False
    """Its runs go to all who were on that message, and not to the asker alone."""
    listens_in: str | None = None
    """The conversation in which it waits for a message."""
    awaits: str | None = None
    """Whose message that is. Without one, a word from those in `ended_by` ends the job."""
    ended_by: tuple[tuple[str, ...], ...] = ()
    """Groups of people, by digest. It ends once one of each group has written. With none, anyone but the asker does."""
    is_errand: bool = False
    """It is one message to someone, sent for its asker."""
    part_of: str | None = None
    """The job that this errand ends with."""
    answer: str | None = None
    """The source that came of that message."""
    editions: tuple[Edition, ...] = ()
    language: str = "en"
    """The language that it was asked in."""


class Step(Node):
    """Something that was paid for or done. Its ID follows from what it is, so a restart repeats nothing."""

    indexed = ("request",)

    request: str
    name: str
    time: datetime
    result: str
    """As JSON. Empty once something that it was made from has been erased."""
