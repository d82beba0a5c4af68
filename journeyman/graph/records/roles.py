"""A worker's role: what it is for, what it may be asked to do, whom it calls, and what it sends unasked."""

from typing import Annotated, Literal

from pydantic import BeforeValidator, Field, JsonValue

from journeyman.graph.records.values import Name, Sentence, Value, Zone
from journeyman.graph.store import Node

Matter = Literal["urgent", "cancelling", "complaint", "person", "unanswered", "waiting", "late", "task"]
"""Why a worker calls a person."""

PRESSING: tuple[Matter, ...] = ("urgent", "cancelling", "complaint")
"""What goes to a person even if the worker has an answer, the most pressing first."""

Every = Literal["day", "weekday", "monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday", "month"]

RoleName = Annotated[str, Field(pattern=r"^[a-z][a-z0-9-]{0,39}$")]

NO_ROLE = "none"
"""The name that takes a worker's role away."""


def _listed(value: object) -> object:
    return [value] if isinstance(value, str) else value


class CallRule(Value):
    """Who is called for some matters."""

    when: Annotated[tuple[Matter, ...], BeforeValidator(_listed), Field(min_length=1)]
    about: Annotated[tuple[Name, ...], BeforeValidator(_listed), Field(max_length=20)] = ()
    """Topics. With any, the rule holds only for words that are near one of them in meaning."""
    who: Name
    """`leads`, `master`, `backup`, a person's or a group's address, or the name of a place, for its leads."""
    within_hours: int | None = Field(default=None, ge=1, le=24 * 90)


class RoleSchedule(Value):
    """A list or report that a worker sends without being asked."""

    send: Name
    """An ability that only reads."""
    arguments: dict[str, JsonValue] = {}
    to: Name
    """As a rule's `who`. Here `leads` are those of each of the worker's teams and projects."""
    every: Every
    at: str = Field(default="09:00", pattern=r"^([01]?\d|2[0-3]):[0-5]\d$")
    zone: Zone | None = None
    """Without one, it is the master's, or else UTC."""


class RoleSpec(Value):
    """A role, as its file has it."""

    name: RoleName
    purpose: Sentence
    instructions: str = Field(default="", max_length=4000, description="For a chat model")
    abilities: tuple[Name, ...] | None = Field(
        default=None, max_length=100, description="Besides those that every worker has. Left out, it has all"
    )
    answers_shared_addresses: bool = Field(
        default=False, description="It takes an outsider's mail to an address such as support@ as written to it"
    )
    calls: tuple[CallRule, ...] = Field(default=(), max_length=30)
    schedules: tuple[RoleSchedule, ...] = Field(default=(), max_length=10)


class OwnRole(Node):
    """A role that an admin wrote. It takes the place of a shipped one of the same name."""

    spec: RoleSpec
