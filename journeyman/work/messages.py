"""What a worker and the gate pass to each other."""

from collections.abc import Sequence
from datetime import datetime
from typing import Literal, NamedTuple

from journeyman.graph.records.conversations import AskedQuestion, Call, Citation, Event, Outcome, Room
from journeyman.graph.records.leases import Lease
from journeyman.graph.records.roles import Matter
from journeyman.graph.records.tools import ToolSpec
from journeyman.language.locale_files import ENGLISH
from journeyman.language.recurrence import Schedule
from journeyman.memory.results import ClientName


class ClientChoice(NamedTuple):
    """A question that waits for the asker to say which client it is about."""

    question: str
    clients: list[ClientName]


class Brief(NamedTuple):
    """What a worker is told of a request."""

    lease: Lease
    worker_name: str
    master: str
    asker_name: str
    subject: str
    text: str
    may_instruct: bool
    follows_up: bool
    introduced: bool
    """The asker has heard from the worker here, so a bare hello or thanks needs no reply."""
    others_read: bool
    bound_to: str | None
    """The name of the thread's client, where everyone on the message may know it."""
    open_choice: ClientChoice | None
    asked_before: str
    """The thread's last question, which a follow-up may lean on."""
    about_client: str | None
    """The ID of the client that it was about."""
    delegated: bool
    written: datetime
    """When the asker wrote, in their own zone."""
    places: list[str]
    """The names of the teams and projects that the worker shares with all who will read the reply."""
    carries_on: bool
    """The request is a job's run, or the answer that a job awaits."""
    offer: Call | None
    """What the worker has offered this sender, if a yes would take it up."""
    language: str = ENGLISH
    """The language of the job or the thread, until the worker has told the message's own."""
    has_actions: bool = False
    """The sender owns an action, or has asked for one, that they may be writing about."""
    time_set: datetime | None = None
    """The time of the sender's job that the worker last confirmed here."""
    overheard: bool = False
    """The worker was only copied."""
    in_tracked_thread: bool = False
    """It looks for new actions in this thread."""
    may_be_about_else: bool = False
    """It came where an answer is awaited, but in a chat, where people also write about other things."""
    takes_tasks: bool = False
    """The worker's role names someone to do what the worker can't."""
    abilities: frozenset[str] | None = None
    """Those of the worker's role. Without a role, it has all."""
    from_outsider: bool = False
    handed_over: bool = False
    """Its thread is with a person, or it answers the notice of a thread that is."""
    outsider_reads: bool = False
    """A colleague's mail has an outsider on it."""
    awaits_the_answer: bool = False
    """It replies to a complaint's notice or to the worker's apology, so what it states may be the right answer."""

    def has(self, ability: str) -> bool:
        return self.abilities is None or ability in self.abilities

    @property
    def one_to_one(self) -> bool:
        """A colleague has written to the worker alone, and can put a guess right."""
        return self.may_instruct and not (self.delegated or self.others_read)


class AbilityUse(NamedTuple):
    """One use of an ability, as a worker asks the gate for it."""

    call: Call
    room: Room = "everyone"
    by_model: bool = False
    client: str | None = None
    """The client that the reply is already about. It can only narrow the audience."""
    time_meant: Schedule | None = None
    language: str = ENGLISH


class FollowUp(NamedTuple):
    """What a worker has understood of a message that carries earlier work on."""

    agrees: bool = False
    """It says yes to the open offer."""
    time_meant: Schedule | None = None
    answer: str = ""
    """Its words without the greeting and thanks. This is empty if it only asks something back."""
    knows: bool = True
    language: str = ENGLISH


class Draft(NamedTuple):
    room: Room
    text: str
    citations: Sequence[Citation] = ()
    choice: ClientChoice | None = None
    basis: Sequence[str] = ()
    carries: str | None = None
    offer: Call | None = None
    about: str | None = None
    found_nothing: bool = False
    outcome: Outcome = "done"
    language: str = ENGLISH
    hands_over: Matter | None = None
    """Why the message needs a person, if an outsider wrote it."""
    questions: Sequence[AskedQuestion] = ()
    event: Event | None = None


class Text(NamedTuple):
    """Something that was written in a thread, or that came with a message."""

    part: Literal["message", "attachment", "quoted", "thread"]
    words: str
    written: datetime
    author: str = ""
    """A name, where it is known."""
    source: str | None = None


class Surroundings(NamedTuple):
    """What a worker needs beside a request's words to tell whom and what they speak of. All of it is the asker's."""

    names: list[str]
    """The names and addresses of the colleagues, and of others on the message, that the texts may mention."""
    texts: list[Text]
    actions: list[str]
    """The titles of those that the sender owns or asked for."""


class AgentSetup(NamedTuple):
    """What a model is given for one request. None of it changes between one claim and the next by itself."""

    purpose: str
    instructions: str
    subject: str
    attachments: int
    abilities: list[str]
    outside: list[ToolSpec]


class RecalledStep(NamedTuple):
    response: str | None
    client: str | None
    """Whom a new request is charged to."""
