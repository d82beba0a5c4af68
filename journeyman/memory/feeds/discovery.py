"""Turning what a connector finds into spaces, and linking them to places."""

from collections.abc import Sequence

from journeyman.graph.ids import name_key, stable_id
from journeyman.graph.records.feeds import Connector, Feed
from journeyman.graph.records.org import Place
from journeyman.graph.records.spaces import READS, Space, Tenant
from journeyman.graph.store import Link, Transaction
from journeyman.memory.feeds import lost_access, platform_readers
from journeyman.memory.feeds.changes import FoundSpace
from journeyman.memory.queues import to_redraw
from journeyman.memory.sessions import linking
from journeyman.org.access import materials
from journeyman.org.audit import audit
from journeyman.org.spaces import signs, spaces, tenants


def discover(tx: Transaction, connector: Connector, found: Sequence[FoundSpace]) -> list[Feed]:
    """Make feeds from a connector's whole list of spaces, leaving out any that another connector keeps."""
    before = {feed.id: feed for feed in tx.find(Feed, connector=connector.id)}
    feeds = {each.key: feed for each in found if (feed := _feed_for(tx, connector, each))}
    for feed in before.values():
        if feed.key not in feeds:
            lost_access.close(tx, feed, lost_access.DROPPED)
    for each in sorted(found, key=lambda each: each.follows is not None):
        if each.key in feeds and not connector.person:
            _link(tx, connector, each, tx.need(Space, feeds[each.key].space), feeds.get(each.follows or ""))
    return list(feeds.values())


def _feed_for(tx: Transaction, connector: Connector, found: FoundSpace) -> Feed | None:
    id = stable_id("fd", connector.tenant or connector.platform, found.key, connector.person)
    feed = tx.get(Feed, id)
    if feed and feed.connector != connector.id:
        if tx.get(Connector, feed.connector):
            return None
        feed = tx.put(feed.but(connector=connector.id))
    if feed is None:
        space = _registered(tx, connector, found) or _create(tx, connector, found)
        feed = tx.put(Feed(id=id, connector=connector.id, space=space.id, key=found.key, on=not connector.person))
    space = tx.need(Space, feed.space)
    now = space.but(name=found.name[:120], key=name_key(found.name[:120]), circle=platform_readers.of_space(feed))
    now = now if connector.person else now.but(private=found.private)
    if now != space:
        tx.put(now)
    if not connector.person and signs.add(tx, space.id, found.signs):
        linking.welcome(tx, space.id)
    return feed


def _create(tx: Transaction, connector: Connector, found: FoundSpace) -> Space:
    tenant, client = tx.get(Tenant, connector.tenant or ""), _client_of(tx, connector, found)
    id = spaces.free_id(tx, found.kind if connector.person else found.name, plain=False)
    # No person is part of an address, and a personal space's key may be their mailbox.
    key = id if connector.person else found.key
    space = Space(
        id=id,
        kind=found.kind,
        address=f"space:{found.kind}:{tenant.key if tenant else connector.platform}/{key}",
        name=found.name,
        key=name_key(found.name),
        side="person" if connector.person else "client" if client else "company",
        client=client,
        person=connector.person,
        private=found.private or connector.person is not None,
    )
    space = tx.put(space)
    tx.link([Link(connector.person, READS, id)] if connector.person else [])
    audit.record(tx, connector.id, "space.create", id)
    return space


def _client_of(tx: Transaction, connector: Connector, found: FoundSpace) -> str | None:
    hosts = [tenants.of_remote(tx, signs.spelled(kind, value)) for kind, value in found.signs if kind == "remote"]
    return next(
        (each.client for each in (tx.get(Tenant, connector.tenant or ""), *hosts) if each and each.client), None
    )


def _registered(tx: Transaction, connector: Connector, found: FoundSpace) -> Space | None:
    """Find a space with one of these signs that was registered or linked from an app, and has no wider audience."""
    for space in _alike(tx, connector, found):
        facts = materials.of_spaces(tx, [space.id])[space.id]
        fits = space.kind == found.kind and connector.place in (None, *facts.places) and not space.private
        if fits and not (facts.public or facts.shared_with or tx.find(Feed, space=space.id, limit=1)):
            client = _client_of(tx, connector, found)  # its wall must not hang on a link that a lead can remove
            return tx.put(space.but(side="client", client=client)) if client else space
    return None


def _alike(tx: Transaction, connector: Connector, found: FoundSpace, *, by_first_commit: bool = False) -> list[Space]:
    client = _client_of(tx, connector, found)
    wanted = [(kind, value) for kind, value in found.signs if (kind == "first-commit") == by_first_commit]
    shared = [sign for kind, value in wanted for sign in signs.matching(tx, kind, value) if not sign.person]
    # Anyone can link a remote from an app, with no proof that they may read it.
    ids = {sign.space for sign in shared if sign.registered or found.has_readers or connector.place}
    facts = materials.of_spaces(tx, ids)
    same_side = [id for id in sorted(ids) if facts[id].client == client or not (client or by_first_commit)]
    return [] if connector.person else [tx.need(Space, id) for id in same_side]


def _link(tx: Transaction, connector: Connector, found: FoundSpace, space: Space, followed: Feed | None) -> None:
    """Link a space that has never been linked. After that, its links are its leads' to change."""
    if space.link_history:
        return
    leading = [tx.need(Space, followed.space)] if followed else []
    copied = [each for each in _alike(tx, connector, found, by_first_commit=True) if _in_tenant(tx, each, connector)]
    candidates: list[set[tuple[str, ...]]] = [{(connector.place,)} if connector.place else set()]
    for alike in (leading, _alike(tx, connector, found), copied):
        candidates.append({spaces.linked_places(each) for each in alike if each.link_history})
    places, *rivals = next((sorted(candidate) for candidate in candidates if candidate), [()])
    clients = {place.client for place in tx.get_many(Place, places).values()} | {space.client}
    if places and not rivals and len(clients - {None}) <= 1:
        to_redraw.after_change(tx, spaces.set_links(tx, connector.id, space, places).id)
        linking.welcome(tx, space.id)


def _in_tenant(tx: Transaction, space: Space, connector: Connector) -> bool:
    owners = tx.get_many(Connector, (feed.connector for feed in tx.find(Feed, space=space.id)))
    return connector.tenant is not None and any(each.tenant == connector.tenant for each in owners.values())
