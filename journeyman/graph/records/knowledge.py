"""What is made from sources: records, and the syntheses and cards that point to them."""

from datetime import date, datetime
from typing import Literal

from journeyman.graph.records.leases import Leased
from journeyman.graph.records.memory import Address
from journeyman.graph.records.values import Value
from journeyman.graph.store import Node

REPLACES = "REPLACES"
"""From a record to an older one about the same thing."""
MAY_REPLACE = "MAY_REPLACE"
"""From a record to an older one that it may change. Both stand, and are shown together."""
MAY_BEAR_ON = "MAY_BEAR_ON"
"""As MAY_REPLACE, but less likely. It is shown only where it also fits a question."""
REPEATS = "REPEATS"
"""From a record, or a source that only agrees, to an older record that says the same."""
APPROVES = "APPROVES"
"""From a place, whose lead approved it, to a record."""
ABOUT = "ABOUT"
"""From a record to its topic."""

PageKind = Literal["card", "status", "decision-log", "digest"]
RecordKind = Literal["decision", "fact", "procedure", "commitment", "question", "memory", "status"]


class Record(Node):
    indexed = ("source", "space", "kind", "time", "author", "extractor")

    address: Address
    kind: RecordKind
    source: str
    basis: tuple[str, ...]
    """That source, and those in whose light it was read. A reader must be able to see them all."""
    thread: str
    space: str
    author: str
    author_name: str
    by_colleague: bool
    time: datetime
    subject: str
    about: str
    statement: str
    quote: str
    span: tuple[int, int]
    lines: tuple[int, int]
    """The quote's first and last line in the source's cleaned text, from 1."""
    owner: str | None = None
    due: date | None = None
    question: str | None = None
    """What the quote answers."""
    announces_change: float = 0
    """How clearly its message presents it as a change, from about 0 to about 1."""
    closed: bool = False
    """For a status: the work is over."""
    extractor: str


class Reading(Leased):
    """A thread with messages that no extractor has read for records. It is due once the thread has gone quiet."""

    indexed = ("due", "holder", "space", "quiet_at")

    thread: str
    space: str
    quiet_at: datetime


class Line(Value):
    text: str
    section: str
    items: tuple[str, ...]
    """The records that it points to."""
    sources: tuple[str, ...]
    """A reader gets the line only if they may see all of these."""
    key: str
    """The same through regenerations, so that a lead's fix stays with it."""
    fixed_by: str | None = None


class Page(Node):
    """One version of a card or a synthesis: a few lines about one thing, for one client."""

    indexed = ("series", "about", "kind", "current")

    kind: PageKind
    series: str
    edition: int
    current: bool
    about: str
    title: str
    client: str | None
    lines: tuple[Line, ...]
    address: Address


class Fix(Node):
    """A line as a lead rewrote it."""

    indexed = ("series",)

    series: str
    line: Line


class Redraw(Node):
    """When the pages about a person, place or space are next drawn."""

    indexed = ("due",)

    about: str
    due: datetime


class Topic(Node):
    """Something that records in one space are about."""

    indexed = ("space",)

    space: str
    name: str


class ModelApproval(Node):
    """An admin's approval to send the org's content to a model that isn't local."""

    by: str
    time: datetime
