"""How far a worker goes alone, and who is asked when it may not."""

from collections.abc import Sequence, Set

from journeyman.policy.seeing import Reader

LEVELS = ("drafts-only", "supervised", "unattended")
"""Tightest first."""


def message_needs_approval(level: str, recipients: Sequence[Reader], is_fixed: bool = False) -> bool:
    """Tell whether a message needs approval. Fixed words hold no memory, so they count as safe for anyone."""
    is_safe = is_fixed or all(reader.is_colleague for reader in recipients)
    return level != "unattended" and not (level == "supervised" and is_safe)


def tool_needs_approval(level: str, changes_things: bool, has_read: bool = False) -> bool:
    """Tell whether a tool call needs approval. Once a model has read others' words, a change may be planted."""
    if level == "unattended":
        return changes_things and has_read
    return changes_things or level != "supervised"


def is_looser(level: str, than: str) -> bool:
    return LEVELS.index(level) > LEVELS.index(than)


def who_is_asked(master: str, backup: str, leads: Set[str], may_see: Set[str], overdue: bool) -> list[str]:
    """List who is asked to approve: the master, and the backup too once it is overdue, if they may see it."""
    own = [person for person in (master, backup) if person in may_see]
    return (own if overdue else own[:1]) or sorted(leads & may_see)
