"""Registering a space as a fact, ahead of any connector or app that meets it."""

from pydantic import Field

from journeyman.graph.ids import name_key
from journeyman.graph.records.org import ORG, Org
from journeyman.graph.records.spaces import SharedKind, Space
from journeyman.graph.records.values import Name, Value
from journeyman.graph.store import Transaction
from journeyman.memory.queues import to_redraw
from journeyman.memory.sessions import linking
from journeyman.org import places
from journeyman.org.audit import audit
from journeyman.org.spaces import signs, spaces
from journeyman.outcomes import Refused
from journeyman.policy.authority import Caller, is_admin
from journeyman.policy.verdict import enforce


class RegisteredSpace(Value):
    name: Name
    kind: SharedKind
    places: list[Name] = Field(min_length=1, max_length=20, description="Its project and its team")
    client: Name | None = Field(default=None, description="Its owner, if not the company")
    known_by: list[signs.SignView] = Field(min_length=1, max_length=20)


def register(tx: Transaction, caller: Caller, fact: RegisteredSpace) -> spaces.SpaceView:
    enforce(is_admin(caller))
    taken = {
        sign.space
        for each in fact.known_by
        for sign in signs.matching(tx, each.kind, each.value)
        if not sign.person and each.kind != "first-commit"
    }
    client = places.client_named(tx, caller, fact.client).id if fact.client else None
    if len(taken) > 1:
        raise Refused("ambiguous-space", "Those signs belong to several spaces.", f"See {', '.join(sorted(taken))}.")
    if taken:
        space = tx.need(Space, taken.pop())
        if client not in (None, space.client):
            raise Refused(
                "other-side",
                f"{space.name} exists, with another owner.",
                "Leave out the client, or link it to its project.",
            )
    else:
        id = spaces.free_id(tx, fact.name, plain=True)
        address = f"space:{fact.kind}:{tx.need(Org, ORG).domain}/{id}"
        blank = Space(id=id, kind=fact.kind, address=address, name=fact.name, key=name_key(fact.name))
        space = tx.put(blank.but(side="client" if client else "company", client=client))
    space = spaces.set_links(tx, caller.id, space, [places.named(tx, caller, name).id for name in fact.places])
    signs.register(tx, space.id, fact.known_by)
    signs.check_side(tx, space.id)
    audit.record(tx, caller.id, "space.register", space.id)
    to_redraw.after_change(tx, space.id)
    linking.welcome(tx, space.id)
    return spaces.view(tx, caller, space)
