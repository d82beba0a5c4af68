"""Running a list of rules."""

from collections.abc import Callable, Iterable
from typing import ParamSpec

from journeyman.outcomes import Refused

P = ParamSpec("P")


def verdict(rules: Iterable[Callable[P, Refused | None]], *args: P.args, **kwargs: P.kwargs) -> Refused | None:
    """Return the first refusal, or None where every rule allows it."""
    for rule in rules:
        if refusal := rule(*args, **kwargs):
            return refusal
    return None


def enforce(refusal: Refused | None) -> None:
    if refusal:
        raise refusal
