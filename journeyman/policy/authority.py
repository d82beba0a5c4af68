"""Who may change what. None of these gives access to content.

Each returns a refusal or None. So `a(…) or b(…)` demands both, and `a(…) and b(…)` takes either.
"""

from collections.abc import Collection
from dataclasses import dataclass

from journeyman.outcomes import Refused


@dataclass(frozen=True)
class Caller:
    """Whoever showed a good credential."""

    kind: str
    """`person`, or the kind of actor."""
    id: str
    credential: str
    admin: bool = False
    in_person: bool = False
    person: str | None = None
    """The person it counts as. A worker and its bots count as nobody."""
    worker: str | None = None
    """The worker whose budget it spends."""
    assigns: bool = False
    """A script's token that was given the power to assign others to clients."""


def is_a(caller: Caller, *kinds: str) -> Refused | None:
    if caller.kind in kinds:
        return None
    return Refused("no-authority", f"This {caller.kind}'s credential can't do this.", "Ask a person to do it.")


def is_admin(caller: Caller) -> Refused | None:
    if caller.kind == "person" and caller.admin:
        return None
    return Refused("admins-only", "Only an admin can do this.", "Ask an admin.")


def is_in_person(caller: Caller) -> Refused | None:
    if caller.kind == "person" and caller.in_person:
        return None
    return Refused("in-person", "This takes a person's own sign-in, not a token.", "Sign in, and do it yourself.")


def is_admin_in_person(caller: Caller) -> Refused | None:
    return is_admin(caller) or is_in_person(caller)


def may_assign(caller: Caller) -> Refused | None:
    if caller.kind == "person" and (caller.in_person or caller.assigns):
        return None
    message = "Assigning someone to a client takes a sign-in, or a token that was given that power."
    return Refused("in-person", message, "Sign in, or use a token from `journeyman token --may-assign`.")


def counts_as_a_person(caller: Caller) -> Refused | None:
    """Refuse a worker and its bots, which read only for an audience and could go around it with their own search."""
    return None if caller.person else is_a(caller, "person")


def is_one_of(caller: Caller, people: Collection[str], who: str) -> Refused | None:
    if caller.kind == "person" and caller.id in people:
        return None
    return Refused("not-yours", f"Only {who} can do this.", f"Ask {who}.")


def is_admin_or(caller: Caller, people: Collection[str], who: str) -> Refused | None:
    return is_admin(caller) and is_one_of(caller, people, f"an admin or {who}")
