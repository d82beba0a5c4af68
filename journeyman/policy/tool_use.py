"""An outside tool is a recipient of what a turn has read, and a source for all who read the reply."""

from collections.abc import Sequence
from dataclasses import dataclass

from journeyman.outcomes import Refused
from journeyman.policy.seeing import Audience, Ids, Material, Reader


@dataclass(frozen=True)
class Reach:
    """What a tool was granted for."""

    places: Ids
    client: str | None
    changes_things: bool


def for_colleagues(reach: Reach, audience: Audience, may_instruct: bool, delegated: bool) -> Refused | None:
    if may_instruct and not (delegated and reach.changes_things):
        return None
    return Refused("text-is-data", "Only a colleague's own request can use that tool.", "Answer without it.")


def all_in_its_place(reach: Reach, audience: Audience, may_instruct: bool, delegated: bool) -> Refused | None:
    """Refuse a tool unless all readers share its place and client, whose material its results count as."""
    shared = reach.places.intersection(*(reader.places for reader in audience.readers))
    walled = reach.client and (reach.client not in audience.clients or audience.bound_to not in (None, reach.client))
    if shared and not walled:
        return None
    return Refused("tool-audience", "That tool isn't for this thread and its readers.", "Answer without it.")


HAVING = (for_colleagues, all_in_its_place)


def may_hear_tools(readers: Sequence[Reader], tool_places: Sequence[Sequence[str]]) -> bool:
    """Tell whether each reader is in one of each tool's places."""
    return all(not reader.places.isdisjoint(places) for reader in readers for places in tool_places)


@dataclass(frozen=True)
class Outflow:
    """All that a model has seen, any of which may be in the arguments that it wrote."""

    reach: Reach
    clients: Ids
    materials: Sequence[Material | None]
    """None stands for a source that no longer exists."""
    tool_places: Ids
    """Those of the outside tools that have answered."""
    in_doubt: bool
    """An earlier call may or may not have changed something."""


def only_its_places(flow: Outflow) -> Refused | None:
    reach = flow.reach

    def is_for_it(material: Material | None) -> bool:
        if material is None or not material.clients <= {reach.client}:
            return False
        closed = material.private_to is not None or material.personal_to or material.in_conversation
        return material.public or (not closed and bool(material.places & reach.places))

    if flow.clients <= {reach.client} and flow.tool_places <= reach.places and all(map(is_for_it, flow.materials)):
        return None
    return Refused(
        "tool-places", "This request holds material from a place that the tool isn't granted for.", "Answer without it."
    )


def nothing_in_doubt(flow: Outflow) -> Refused | None:
    """Refuse a change while an earlier call's outcome is unknown, or a model could repeat it in other words."""
    if not (flow.in_doubt and flow.reach.changes_things):
        return None
    return Refused("outcome-unknown", "An earlier call's outcome is unknown.", "Change nothing more, and say so.")


CALLING = (only_its_places, nothing_in_doubt)
