"""Making an org."""

from journeyman import clock
from journeyman.graph.ids import name_key, new_id, slug
from journeyman.graph.migrations import FORMAT
from journeyman.graph.records.mail import POST_OFFICE, Mailbox
from journeyman.graph.records.org import EVERYONE, ORG, Org, Person, Place
from journeyman.graph.records.server import SERVER, Tenancy
from journeyman.graph.records.values import Domain, Email, Name, Value
from journeyman.graph.store import Store, Transaction
from journeyman.org.audit import audit
from journeyman.org.auth import credentials
from journeyman.org.people import directory
from journeyman.outcomes import Refused


class OrgSpec(Value):
    name: Name
    domain: Domain
    admin: Email
    admin_name: Name | None = None
    trial: bool = False

    @property
    def slug(self) -> str:
        return slug(self.name, "") or slug(self.domain, "") or "org"


async def found(store: Store, spec: OrgSpec) -> str:
    """Make the org, and return its first admin's token."""
    server = store.catalog(SERVER)
    await server.read(check_free, spec)
    token = await store.catalog(spec.slug).write(_found, spec)
    await server.write(enrol, spec)
    return token


def check_free(tx: Transaction, spec: OrgSpec) -> None:
    if tx.get(Tenancy, spec.slug):
        raise _exists(spec)


def enrol(tx: Transaction, spec: OrgSpec, account: str | None = None) -> Tenancy:
    """Put a laid-out org on the server's list, which starts its actors."""
    check_free(tx, spec)
    return tx.put(Tenancy(id=spec.slug, name=spec.name, trial=spec.trial, account=account))


def laid_out(tx: Transaction, spec: OrgSpec) -> Org:
    # An org that is here but not on the server's list is what an interrupted attempt leaves.
    org = tx.get(Org, ORG) or _lay_out(tx, spec)
    if (org.domain, org.trial, tx.need(Person, org.first_admin).email) != (
        spec.domain,
        spec.trial,
        spec.admin,
    ):
        raise _exists(spec)
    return org


def _exists(spec: OrgSpec) -> Refused:
    return Refused("org-exists", f"This store already has an org named {spec.name}.", "Choose another name.")


def _found(tx: Transaction, spec: OrgSpec) -> str:
    org = laid_out(tx, spec)
    if org.trial:
        return credentials.issue(tx, "trial", ORG, None)
    return sign_in_founder(tx)


def sign_in_founder(tx: Transaction) -> str:
    return credentials.issue(tx, "sign-in", tx.need(Org, ORG).first_admin, credentials.SIGN_IN_LIFETIME)


def _lay_out(tx: Transaction, spec: OrgSpec) -> Org:
    name = spec.admin_name or directory.name_from(spec.admin)
    admin = tx.put(Person(id=new_id("pe"), email=spec.admin, name=name, admin=True))
    org = Org(
        id=ORG,
        slug=spec.slug,
        name=spec.name,
        domain=spec.domain,
        trial=spec.trial,
        first_admin=admin.id,
        system_address=f"journeyman@{spec.domain}",
        sources_format=FORMAT,
        system_mailbox=POST_OFFICE if spec.trial else None,
    )
    tx.put(org)
    directory.claim(tx, admin.email, admin.id)
    tx.put(Place(id=EVERYONE, kind="org", name=org.name, key=name_key(org.name)))
    if spec.trial:
        tx.put(Mailbox(id=POST_OFFICE, account=None, trust=None, catch_all=True, since=clock.real_now()))
    audit.record(tx, admin.id, "org.found", ORG)
    return org
