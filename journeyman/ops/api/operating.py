"""Routes for the server's operator."""

from fastapi import APIRouter

from journeyman.graph.records.values import Domain, Email, Name, Value
from journeyman.ops.api.access import Operating, Server
from journeyman.org.server import operating
from journeyman.org.server.founding import OrgSpec

router = APIRouter(tags=["operator"])


class NewAccount(Value):
    name: Name


class NewOrg(Value):
    account: Name
    name: Name
    domain: Domain
    admin: Email
    admin_name: Name | None = None


class Accounts(Value):
    accounts: list[operating.AccountView]


class Orgs(Value):
    orgs: list[operating.OrgView]


@router.post("/accounts")
async def create_account(session: Operating, body: NewAccount) -> operating.AccountView:
    return await session.write(operating.open_account, body.name)


@router.get("/accounts")
async def list_accounts(session: Operating) -> Accounts:
    return Accounts(accounts=await session.read(operating.accounts))


@router.post("/orgs")
async def create_org(service: Server, session: Operating, body: NewOrg) -> operating.Founded:
    """Returns a one-time invitation for its first admin."""
    spec = OrgSpec(**body.model_dump(exclude={"account"}))
    return await operating.found_org(service.store, session, body.account, spec)


@router.get("/orgs")
async def list_orgs(session: Operating) -> Orgs:
    return Orgs(orgs=await session.read(operating.orgs))
