"""What a worker with certain places would be able to see, worked out before it is made. It holds no content."""

from collections.abc import Sequence
from typing import NamedTuple

from journeyman.graph.records.memory import Source
from journeyman.graph.records.org import Place
from journeyman.graph.records.spaces import Space
from journeyman.graph.store import Transaction
from journeyman.org import places
from journeyman.org.access import materials
from journeyman.org.access.readers import reach_from
from journeyman.policy.authority import Caller, is_admin
from journeyman.policy.seeing import Reader
from journeyman.policy.verdict import enforce


class VisibleSpace(NamedTuple):
    name: str
    client: str | None
    public: bool
    sources: int


class ReachPreview(NamedTuple):
    places: list[str]
    through_teams: list[str]
    clients: list[str]
    spaces: list[VisibleSpace]


def of(tx: Transaction, caller: Caller, names: Sequence[str]) -> ReachPreview:
    enforce(is_admin(caller))
    chosen = {places.named(tx, caller, name).id for name in names}
    reached, clients = reach_from(tx, chosen)
    called = {id: place.name for id, place in tx.get_many(Place, reached | clients).items()}
    facts = materials.spaces_seen_by(tx, Reader("worker", places=reached, clients=clients))
    seen = [
        VisibleSpace(space.name, called.get(facts[id].client or ""), space.public, tx.count(Source, space=id))
        for id, space in tx.get_many(Space, facts).items()
    ]
    return ReachPreview(
        places=sorted(called[id] for id in chosen),
        through_teams=sorted(called[id] for id in reached - chosen),
        clients=sorted(called[id] for id in clients),
        spaces=sorted(seen, key=lambda each: each.name.casefold()),
    )
