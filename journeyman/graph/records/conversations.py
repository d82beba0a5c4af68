"""Conversations with workers: what came in, and what goes out."""

from datetime import datetime
from typing import Literal

from pydantic import JsonValue

from journeyman.graph.records.leases import Leased
from journeyman.graph.records.memory import Address
from journeyman.graph.records.values import Value
from journeyman.graph.store import Node

TAKES_PART = "TAKES_PART"
"""From a person or worker to a conversation."""

QUOTED = "The quoted messages"

Room = Literal["everyone", "asker"]
"""Whom a reply is for: all on the message, or the asker alone."""
Outcome = Literal["answered", "unsure", "done", "asked", "empty", "not-understood"]
"""What a reply amounts to. Where its parts differ, the first of these counts."""
Button = Literal["pause", "renew", "approve", "edit", "reject", "take", "close", "hand-back"]


class Conversation(Node):
    indexed = ("outside", "last", "topic")

    space: str
    subject: str
    participants: tuple[str, ...]
    """Addresses that verified messages were from or to."""
    workers: tuple[str, ...]
    outside: bool
    last: datetime
    chat_key: str | None = None
    """For a stretch of a chat: the key that leads to the chat's latest one."""
    topic: str | None = None
    """For mail: a digest of its subject and participants, by which a reply without References finds it."""


class Venue(Value):
    """Where a request that was made in a chat is answered. Mail has none, as it goes by its addresses."""

    connector: str
    chat: str
    aside: str
    """The chat in which its sender alone is written to."""


class Enclosed(Value):
    """Text that came along with a message. It is data, and never a request."""

    name: str
    text: str
    fault: str | None = None


class Call(Value):
    """A use of an ability or a tool."""

    ability: str
    arguments: dict[str, JsonValue] = {}


class Event(Value):
    """A meeting, as a calendar invitation gives it."""

    uid: str
    title: str
    start: datetime
    end: datetime
    sequence: int = 0
    """Goes up with each change, so that a calendar replaces its entry."""
    is_cancelled: bool = False


class AskedQuestion(Value):
    text: str
    """In words that stand alone, also where it leaned on its subject or on the question before it."""
    outcome: Outcome


class Request(Leased):
    """A message that reached a worker, and what became of it."""

    indexed = (
        "worker",
        "state",
        "due",
        "holder",
        "conversation",
        "pace",
        "slot",
        "received",
        "stored",
        "erased",
        "job",
        "root",
        "turn",
    )

    worker: str
    state: Literal["waiting", "done", "held", "ignored", "failed"]
    reason: str = ""
    ref: str
    sender: str
    sender_name: str = ""
    verified: bool
    doubt: str | None = None
    """Why its sender could not be verified."""
    venue: Venue | None = None
    received: datetime
    stored: datetime
    """By the org's calendar, where `received` is by the platform's clock."""
    erased: bool = False
    may_instruct: bool = False
    """Its words are a verified colleague's own. Any others can only ask."""
    conversation: str | None = None
    copied: tuple[str, ...] = ()
    """Who else gets the reply."""
    addressees: tuple[str, ...] = ()
    """Digests of those among them who were in To."""
    overheard: bool = False
    """The worker was only copied, and reads it for nothing but news of actions."""
    parties: tuple[str, ...] = ()
    """The addresses that it was from and to, with groups expanded."""
    clients: tuple[str, ...] = ()
    """The clients that it is held between, or the one whose stop it waits for."""
    parents: tuple[str, ...] = ()
    subject: str = ""
    text: str = ""
    """The sender's own words. Quoted and forwarded text is never a request."""
    questions: tuple[AskedQuestion, ...] = ()
    """What its worker found it to ask, and how each fared."""
    dry_run: bool = False
    """It only tries the worker. Nothing is sent or changed for it."""
    pace: str | None = None
    """Names the worker and sender, whose requests share one rate."""
    slot: datetime | None = None
    """The earliest time at which that rate lets it be answered."""
    round: int = 0
    """Senders take turns: each has one request in a round. A job's run or a handed-on part is in the first."""
    echoes: int = 0
    """How many of its sender's messages in a row have only brought a worker's own words back."""
    offset: int = 0
    """Of its sender's clock from UTC, in minutes."""
    enclosed: tuple[Enclosed, ...] = ()
    """Kept only until it is answered."""
    enclosed_clients: tuple[str, ...] = ()
    """The clients that those named, if its reply made an offer."""
    job: str | None = None
    """The job or the role's schedule that it is a run of. Then nobody wrote it, and `sender` is whom it is for."""
    scheduled: Call | None = None
    """What that schedule sends."""
    hand_over: str | None = None
    """The hand-over in which it went to a person."""
    meant_for: datetime | None = None
    for_colleagues: bool = False
    """It is an errand to a colleague, whose message may go to nobody else."""
    parent: str | None = None
    """The request that it is a part of. Then its answer goes back there, and is never sent."""
    root: str | None = None
    along: tuple[str, ...] = ()
    """The workers and bots on its way here, each of whom narrows its audience."""
    tool_places: tuple[tuple[str, ...], ...] = ()
    """For each outside tool whose result it may hold, the places that the tool was granted for."""
    has_read: bool = False
    """A model has been shown more than the asker's own words."""
    read: tuple[str, ...] = ()
    """The sources of that."""
    carries: str | None = None
    """Their client."""

    @property
    def turn(self) -> str:
        """A key that sorts a worker's queue by round, and then by arrival."""
        return f"{self.round:09} {self.stored.timestamp():020.6f}"

    @property
    def only_copied(self) -> bool:
        return self.overheard or self.reason == "only-copied"

    @property
    def app(self) -> str:
        return "teams" if self.venue else "mail"


class Citation(Value):
    id: str
    ref: str
    quote: str
    space: str
    space_name: str
    author: str
    time: datetime | None
    subject: str
    basis: tuple[str, ...] = ()
    """Other sources behind what is said of it, such as who confirmed it."""
    replaced: bool = False
    location: str = ""
    """Its page, slide, sheet or section."""
    verified: bool = False
    """It is the verified answer to what was asked."""


class Delivery(Value):
    recipient: str
    state: Literal["waiting", "sent", "failed", "withheld"] = "waiting"
    attempts: int = 0
    detail: str = ""
    maybe_sent: bool = False
    """An attempt ended with no word from the server."""


class Rating(Value):
    good: bool
    comment: str
    time: datetime


class Outgoing(Leased):
    """A message to send. While it has a holder, that connector has a permit for it."""

    indexed = ("connector", "worker", "state", "due", "holder", "request", "conversation", "made")

    kind: Literal["reply", "notice", "probe"]
    state: Literal["queued", "sending", "parked", "awaiting", "sent", "failed", "withheld"] = "queued"
    """`parked` waits for its worker to be resumed, and `awaiting` for a person's approval."""
    reason: str = ""
    unreported: int | None = None
    """The generation of the permit whose outcome hasn't been reported."""
    connector: str
    """The mailbox or bot that sends it."""
    chat: str | None = None
    """The chat that it goes to. There, its recipients get all of it or none."""
    parts_sent: int = 0
    """Of a message that is too long to go in one piece."""
    got_a_part: tuple[str, ...] = ()
    buttons: tuple[Button, ...] = ()
    page: str = ""
    """The path in the console that a notice links to."""
    shows: str | None = None
    """The reply, verified answer or worker with gaps that a notice is about. Only its permit has their words."""
    unasked: bool = False
    """It puts an earlier reply right. Its request is over, and is never answered again for it."""
    invitation: str | None = None
    """The ID of the invitation that it carries. Only its permit holds the secret."""
    worker: str | None
    """Its author. A notice has none."""
    ref: str
    made: datetime
    deliveries: tuple[Delivery, ...]
    subject: str
    text: str
    parents: tuple[str, ...] = ()
    citations: tuple[Citation, ...] = ()
    names_clients: tuple[str, ...] = ()
    """The clients that it asks the reader to choose between."""
    question: str = ""
    """What that choice is for."""
    request: str | None = None
    conversation: str | None = None
    room: Room = "everyone"
    verified: bool = True
    """False where it answers an unverified sender, who is a stranger whatever their address."""
    client: str | None = None
    address: Address | None = None
    rating: Rating | None = None
    basis: tuple[str, ...] = ()
    """Sources behind it that no citation stands for."""
    carries: str | None = None
    """A client whose name or words it holds, beyond those of its sources."""
    offer: Call | None = None
    """What a yes from the asker will do."""
    about: str | None = None
    """The job or note that it confirms."""
    tool_places: tuple[tuple[str, ...], ...] = ()
    """For each outside tool whose result it may hold, the places that the tool was granted for."""
    for_colleagues: bool = False
    """It holds a colleague's words, and was meant for someone in the org."""
    event: Event | None = None
    """The meeting that it invites to."""
    found_nothing: bool = False
    outcome: Outcome | None = None
    approval: str | None = None
    """The one that a card in Teams asks about."""
    hand_over: str | None = None
    """The hand-over that a notice is about, or that a reply acknowledges in fixed words."""
    edited_by: str | None = None
    """The approver who changed its words."""
    language: str = "en"

    @property
    def reached_anyone(self) -> bool:
        return self.parts_sent > 0 or any(each.state == "sent" or each.maybe_sent for each in self.deliveries)

    @property
    def sources(self) -> list[str]:
        return list(dict.fromkeys([*(id for each in self.citations for id in (each.id, *each.basis)), *self.basis]))

    @property
    def recipients(self) -> list[str]:
        return [delivery.recipient for delivery in self.deliveries]
