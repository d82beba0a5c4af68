"""Commands for the server's operator."""

from typing import TYPE_CHECKING, Annotated

import typer
from typer import Option

from journeyman.ops.cli import display
from journeyman.ops.cli.command import Cli, command, group
from journeyman.ops.cli.signing_in import handing_over
from journeyman.ops.server.home import Home

if TYPE_CHECKING:
    from journeyman.ops.client.client import Client

app = typer.Typer()
account = group("As the operator: the accounts on this server.")
org = group("As the operator: the orgs on this server.")
operator = group("The operator's own credential.")
app.add_typer(account, name="account")
app.add_typer(org, name="org")
app.add_typer(operator, name="operator")


@command(account, "create")
def create_account(cli: Cli, name: str) -> None:
    """Make an account, to hold one or more orgs."""
    cli.show(_api().post("/accounts", name=name), f"Made the account {name}.")


@command(account, "list")
def list_accounts(cli: Cli) -> None:
    """List the accounts, with their orgs."""
    found = _api().get("/accounts")
    cli.show(found, display.table(found["accounts"], ["id", "name", "orgs"], "No accounts."))


@command(org, "create")
def create_org(
    cli: Cli,
    name: str,
    account: Annotated[str, Option(help="The account that it belongs to.")],
    domain: Annotated[str, Option(help="Its mail domain.")],
    admin: Annotated[str, Option(help="The first admin's address.")],
    admin_name: Annotated[str | None, Option(help="Their name.")] = None,
) -> None:
    """Make an org on the running server, and print its first admin's invitation."""
    api = _api()
    made = api.post("/orgs", name=name, account=account, domain=domain, admin=admin, admin_name=admin_name)
    cli.show(made, f"Made the org {made['id']}.\n{handing_over(made, api.url)}")


@command(org, "list")
def list_orgs(cli: Cli) -> None:
    """List the orgs."""
    found = _api().get("/orgs")
    cli.show(found, display.table(found["orgs"], ["id", "name", "account", "trial"], "No orgs."))


@command(org, "recover")
def recover(
    cli: Cli, id: str, admin: Annotated[str | None, Option(help="An admin other than the first.")] = None
) -> None:
    """Print an invitation for a locked-out admin. It works only in the server's own home."""
    from journeyman.ops.server.setup import recover_admin

    home = Home.named()
    made = recover_admin(home, id, admin).model_dump(mode="json")
    cli.show(made, handing_over(made, home.url() or "URL"))


@command(org, "invite")
def print_invitation(
    cli: Cli, id: str, email: str, hours: Annotated[int, Option(min=1, max=14 * 24, help="How long it lasts.")] = 72
) -> None:
    """Print an invitation for someone whom mail doesn't reach. It works only in the server's own home."""
    from journeyman.ops.server import setup

    home = Home.named()
    made = setup.print_invitation(home, id, email, hours).model_dump(mode="json")
    cli.show(made, handing_over(made, home.url() or "URL"))


@command(operator, "renew")
def renew(cli: Cli) -> None:
    """Save a new operator's credential in the server's own home, and end the earlier ones."""
    from journeyman.ops.server.setup import renew_operator

    home = Home.named()
    renew_operator(home)
    cli.show({"outcome": "done"}, f"Saved in {home.operator}.")


def _api() -> "Client":
    from journeyman.ops.client.client import Client

    return Client.of_operator(Home.named())
