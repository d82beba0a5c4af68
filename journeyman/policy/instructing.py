"""Text doesn't command a worker. Only a verified colleague's own words can; all else is data to be asked about."""

from dataclasses import dataclass

from journeyman.outcomes import Refused
from journeyman.policy.seeing import Reader


def may_instruct(sender: Reader, *, from_bot: bool) -> Refused | None:
    if sender.kind == "person" and not from_bot:
        return None
    return Refused("text-is-data", "A worker takes tasks only from people in its org.", "Ask it a question instead.")


@dataclass(frozen=True)
class Use:
    """A use of an ability. All of it follows from the stored request, and none from any text."""

    open_to: str
    acts: bool
    may_instruct: bool
    delegated: bool
    has_read: bool
    in_role: bool = True


def open_to_the_sender(use: Use) -> Refused | None:
    if use.open_to == "a yes":
        return Refused("needs-a-yes", "That takes the asker's own yes.", "Offer it, and wait.")
    if use.open_to == "anyone" or use.may_instruct:
        return None
    return Refused("text-is-data", "I take tasks only from people in my company.", "You can ask me a question.")


def acts_only_for_its_asker(use: Use) -> Refused | None:
    if not (use.acts and use.delegated):
        return None
    return Refused("text-is-data", "A request that was handed on can only be looked into.", "Answer it instead.")


def within_its_role(use: Use) -> Refused | None:
    if use.in_role:
        return None
    return Refused("not-its-role", "That isn't part of my job.", "Write “help” to see what is.")


def needs_a_yes(use: Use) -> bool:
    """Tell whether an act needs the asker's yes. Once a model has read others' words, the wish may be theirs."""
    return use.acts and use.has_read


USING = (open_to_the_sender, acts_only_for_its_asker, within_its_role)
