"""The two ways in which a request can fail. An empty result is a success, and is never raised."""

from collections.abc import Mapping, Sequence
from typing import Any

REFUSED, UNAVAILABLE = 3, 75
"""A command's exit status for each."""


class Refused(Exception):
    """A rule said no, or the input is bad. The same request would be refused again."""

    def __init__(self, rule: str, message: str, instead: str) -> None:
        super().__init__(rule, message, instead)
        self.rule = rule
        self.message = message
        self.instead = instead

    def __str__(self) -> str:
        return f"{self.message} {self.instead}"

    @property
    def without_commands(self) -> str:
        """The refusal without a remedy that names a command, for a mail or a chat."""
        return self.message if "`" in self.instead else str(self)


class Unavailable(Exception):
    """A store, model, actor or platform is down. The same request may work later."""


def bad_input(faults: Sequence[Mapping[str, Any]], where: str = "the request") -> Refused:
    """Turn Pydantic's faults into one refusal that names them all."""
    return Refused("bad-input", f"In {where}, {causes(faults)}.", "Mend that, and try again.")


def causes(faults: Sequence[Mapping[str, Any]]) -> str:
    named = [f"{_path(fault['loc'])}: {_cause(fault)}".removeprefix(": ") for fault in faults[:20]]
    return "; ".join(named) + (f"; and {len(faults) - 20} more" if len(faults) > 20 else "")


def _path(steps: Sequence[str | int]) -> str:
    return " ".join(f"#{step + 1}" if isinstance(step, int) else step for step in steps if step != "body")


def _cause(fault: Mapping[str, Any]) -> str:
    plainer = {
        "extra_forbidden": "there is no such field",
        "missing": "this is missing",
        "model_type": "must be an object with named fields",
        "tuple_type": "must be a list",
    }
    return plainer.get(fault["type"]) or str(fault["msg"]).removeprefix("Value error, ")
