"""What an ability is. Each is one class in `work/abilities/`, and is found there by itself."""

import importlib
import pkgutil
import re
from datetime import datetime
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, ClassVar, Literal, Self

from pydantic import ValidationError

from journeyman.graph.records.conversations import Call, Citation, Outcome
from journeyman.graph.records.jobs import Job
from journeyman.graph.records.roles import Matter, RoleSpec
from journeyman.graph.records.values import Value
from journeyman.inference.examples import read_examples
from journeyman.language.messages import say
from journeyman.language.recurrence import Schedule
from journeyman.outcomes import Refused, bad_input
from journeyman.work import abilities
from journeyman.work.messages import Brief, FollowUp

if TYPE_CHECKING:
    from journeyman.work.turn import Turn


class Said(Value):
    """An ability's part of a reply."""

    text: str
    citations: tuple[Citation, ...] = ()
    basis: tuple[str, ...] = ()
    """Other sources behind it. Every recipient must be able to see them."""
    carries: str | None = None
    """A client whose name or words it holds, beyond those of its sources."""
    tool_places: tuple[tuple[str, ...], ...] = ()
    """For each outside tool whose result it holds, the places that it was granted for."""
    offer: Call | None = None
    """What a yes from the asker will do."""
    about: str | None = None
    """The job or note that "this" would mean in their next message."""
    outcome: Outcome | None = None
    """Without one, an offer counts as `asked`, an act as `done`, and anything else as `answered`."""
    hands_over: Matter | None = None
    """Why the message needs a person, if an outsider wrote it."""
    private: bool = False
    pending: bool = False
    """The request has been put aside, and comes back when there is an outcome."""

    @property
    def sources(self) -> list[str]:
        return [*(id for each in self.citations for id in (each.id, *each.basis)), *self.basis]


class Ability(Value):
    """Its fields are its arguments, and its docstring tells a chat model what it does."""

    phrase: ClassVar[str] = ""
    """How people ask for it: a pattern for a whole sentence, whose named groups fill the fields."""
    example: ClassVar[str] = ""
    """For the list that "help" gives."""
    wordings: ClassVar[tuple[str, ...]] = ()
    """Sentences that ask for it, besides those in `abilities/examples/NAME.txt`. A classifier learns from both."""
    effect: ClassVar[Literal["looks", "delegates", "acts"]] = "looks"
    """One that acts is done once, and confirmed to the asker alone."""
    open_to: ClassVar[Literal["anyone", "colleagues", "a yes"]] = "colleagues"
    """One that is open to a yes can only be offered. No chat model can call it."""
    private: ClassVar[bool] = False
    """It looks at what is the asker's alone."""
    takes_the_rest: ClassVar[bool] = False
    """The rest of the message is its matter, and holds no further requests."""
    in_every_role: ClassVar[bool] = False
    """A worker has it whatever its role lists."""
    may_be_scheduled: ClassVar[bool] = False
    """It makes a list or a report that a role's schedule may send."""
    is_tool: ClassVar[bool] = True
    """A chat model is told of it."""
    may_be_stored: ClassVar[bool] = True
    """What it has shown a chat model may be kept with the request."""

    @classmethod
    def name(cls) -> str:
        return re.sub(r"(?<=.)(?=[A-Z])", "_", cls.__name__).lower()

    @classmethod
    def heard(cls, sentence: str, rest: str) -> Self | None:
        found = re.fullmatch(cls.phrase, sentence, re.IGNORECASE) if cls.phrase else None
        return cls(**{name: text for name, text in found.groupdict().items() if text}) if found else None

    @classmethod
    def guessed(cls, brief: Brief, sentence: str) -> "Ability | None":
        """Fill in its arguments from a sentence that the classifier has given to it. None makes that a question."""
        return None if any(each.is_required() for each in cls.model_fields.values()) else cls()

    def time_meant(self, written: datetime) -> Schedule | None:
        """Work out the time that its arguments speak of. This runs in the worker, and `do` gets `turn.time_meant`."""
        return None

    def call(self) -> Call:
        return Call(ability=self.name(), arguments=self.model_dump(mode="json"))

    def do(self, turn: "Turn") -> Said | None:
        """None where the sentence wasn't for it after all, and is to be taken as a question."""
        raise NotImplementedError

    def proposal(self) -> str:
        """For one that acts: what it would do, as in "Shall I …?"."""
        raise NotImplementedError

    def offered(self) -> Said:
        """Ask for a yes before it is done."""
        return Said(text=say("shall_i", proposal=self.proposal()), offer=self.call(), private=True)

    def when_due(self, turn: "Turn", job: Job) -> Said | None:
        """A run of a job that it set. It is repeated if its message has to be drafted again."""
        raise NotImplementedError

    def when_answered(self, turn: "Turn", job: Job, message: FollowUp) -> Said:
        """The person whom its job awaits has written."""
        raise NotImplementedError


@cache
def every_ability() -> dict[str, type[Ability]]:
    modules = (f"{abilities.__name__}.{found.name}" for found in pkgutil.iter_modules(abilities.__path__))
    return {
        each.name(): each
        for module in map(importlib.import_module, modules)
        for each in vars(module).values()
        if isinstance(each, type) and issubclass(each, Ability) and each.__module__ == module.__name__
        if not each.__name__.startswith("_")
    }


def abilities_of(role: RoleSpec | None) -> frozenset[str] | None:
    """Name a role's abilities, or return None where it has all. One that is open to a yes goes with its offer."""
    if role is None or role.abilities is None:
        return None
    always = (name for name, kind in every_ability().items() if kind.in_every_role or kind.open_to == "a yes")
    return frozenset({*role.abilities, *always})


def ability_examples() -> dict[str, list[str]]:
    """Gather the example sentences for each ability, and for each kind of sentence that asks for none."""
    found = read_examples(Path(folder, "examples") for folder in abilities.__path__)
    for name, kind in every_ability().items():
        found |= {name: [*found.get(name, ()), *kind.wordings]} if kind.wordings else {}
    return found


def ability_for(call: Call) -> Ability:
    kind = every_ability().get(call.ability)
    if kind is None:
        raise Refused("unknown-ability", f"I have no ability named {call.ability[:60]!r}.", "Write “help” for a list.")
    try:
        return kind.model_validate(call.arguments)
    except ValidationError as error:
        raise bad_input(error.errors()) from error
