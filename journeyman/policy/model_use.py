"""Whether a prompt may go to a chat model."""

from dataclasses import dataclass

from journeyman.outcomes import Refused

ABOUT_ONE_MODEL = ("model-approval", "local-only", "model-changed")
"""The rules after whose refusal another model may still be allowed."""


@dataclass(frozen=True)
class ModelUse:
    local: bool
    approved: bool
    restricted: bool
    """The prompt holds material of a client that is restricted to local models."""


def local_or_approved(use: ModelUse) -> Refused | None:
    if use.local or use.approved:
        return None
    return Refused("model-approval", "The chat model isn't local.", "Ask an admin for `journeyman model approve`.")


def restricted_stays_local(use: ModelUse) -> Refused | None:
    if use.local or not use.restricted:
        return None
    # It names no client, since the asker may not know of one.
    return Refused("local-only", "My chat model can't be used for this.", "Ask an admin for a local fallback model.")


USING_A_MODEL = (local_or_approved, restricted_stays_local)
