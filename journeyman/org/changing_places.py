"""Changing a client's mail domains, and which teams work on a project."""

from journeyman.graph.records.org import WORKS_ON, Place
from journeyman.graph.records.spaces import Thread
from journeyman.graph.store import Link, Transaction
from journeyman.org import making_places, places
from journeyman.org.access.readers import ClientDomains
from journeyman.org.audit import audit
from journeyman.outcomes import Refused
from journeyman.policy.authority import Caller, is_admin, is_admin_in_person
from journeyman.policy.verdict import enforce


def set_domains(tx: Transaction, caller: Caller, name: str, domains: list[str]) -> Place:
    enforce(is_admin_in_person(caller))
    client, before = places.client_named(tx, caller, name), ClientDomains(tx)
    making_places.check_domains(tx, client, domains)
    added, removed = sorted({*domains} - {*client.domains}), sorted({*client.domains} - {*domains})
    if not (added or removed):
        return client
    client = tx.put(client.but(domains=sorted({*domains})))
    if removed:
        _check_walls_stand(tx, client, before)
    audit.record(tx, caller.id, "client.update", client.id, added=added, removed=removed)
    return client


def _check_walls_stand(tx: Transaction, client: Place, before: ClientDomains) -> None:
    """Refuse to drop a domain that walls kept mail. A thread's client is worked out on each read, so it would open."""
    after = ClientDomains(tx)
    for thread in tx.find(Thread, outside=True):
        if client.id in before.clients_at(thread.domains) - after.clients_at(thread.domains):
            message = f"Kept mail is behind {client.name}'s wall only through a domain that this would remove."
            raise Refused("client-wall", message, "Keep the domain until that mail is erased.")


def set_team(tx: Transaction, caller: Caller, project_name: str, team_name: str, *, works: bool) -> bool:
    """Set whether a team works on a project, and return whether anything changed."""
    enforce(is_admin(caller))
    project, team = (places.named(tx, caller, name) for name in (project_name, team_name))
    if (project.kind, team.kind) != ("project", "team"):
        raise Refused("bad-input", "Only a team can work on a project.", "Name a project and a team.")
    link = Link(team.id, WORKS_ON, project.id)
    if works == (link in tx.neighbours([team.id], WORKS_ON)):
        return False
    (tx.link if works else tx.unlink)([link])
    audit.record(tx, caller.id, "team.link" if works else "team.unlink", project.id, team=team.id)
    return True
