"""Commands that make, run and look at a server."""

from datetime import datetime
from typing import Annotated, Any

import typer
from typer import Option

from journeyman.clock import FURTHEST
from journeyman.ops.cli import display
from journeyman.ops.cli.command import Cli, command
from journeyman.ops.server.home import Home
from journeyman.outcomes import UNAVAILABLE, bad_input

app = typer.Typer()


@command(app, "demo")
def demo(cli: Cli, once: Annotated[bool, Option("--once", help="End after the tour.")] = False) -> None:
    """Watch a worker answer mail at an invented company."""
    from journeyman.ops.demo.tour import run_demo

    run_demo(Home.named(), cli, once=once)


@command(app, "init")
def init(
    cli: Cli,
    org: Annotated[str, Option(help="The company's name.")],
    domain: Annotated[str, Option(help="Its mail domain.")],
    admin: Annotated[str, Option(help="The first admin's address.")],
    admin_name: Annotated[str | None, Option(help="Their name.")] = None,
    trial: Annotated[bool, Option("--trial", help="For trying things out, with a local post office.")] = False,
) -> None:
    """Make an org in the home folder, and sign its first admin in."""
    from pydantic import ValidationError

    from journeyman.ops.server.setup import initialise
    from journeyman.org.server.founding import OrgSpec

    try:
        spec = OrgSpec(name=org, domain=domain, admin=admin, admin_name=admin_name, trial=trial)
    except ValidationError as error:
        raise bad_input(error.errors(), "the options") from error
    home = Home.named()
    initialise(home, spec)
    cli.show({"org": spec.name, "id": spec.slug}, f"Made {spec.name} in {home.folder}. Next: `journeyman serve`.")


@command(app, "serve")
def serve(
    cli: Cli,
    port: Annotated[int | None, Option(min=0, max=65535, help="0 picks a free one.")] = None,
    days_ahead: Annotated[
        int, Option(min=-FURTHEST, max=FURTHEST, help="In a trial: move the clock. Below 0 is the past.")
    ] = 0,
) -> None:
    """Run the server until it is told to stop."""
    from journeyman.ops.server import server

    server.serve(Home.named(), port, days_ahead)
    cli.show({"outcome": "stopped"}, "Stopped.")


@command(app, "node")
def node(
    cli: Cli,
    head: Annotated[bool, Option("--head", help="Start a new cluster. Otherwise it joins `ray_address`.")] = False,
    port: Annotated[
        int | None, Option(min=0, max=65535, help="Its main port. A head's is 6379, another's any.")
    ] = None,
) -> None:
    """Run one node of a Ray cluster until it is told to stop."""
    from journeyman.ops.server.node import run_node

    run_node(Home.named(), port, head=head)
    cli.show({"outcome": "stopped"}, "Stopped.")


@command(app, "clock")
def move_clock(
    cli: Cli, days_ahead: Annotated[float, Option(help="Counted from real time. Fractions are allowed.")]
) -> None:
    """In a trial: move the running server's clock forwards, and run the timers that fall due."""
    moved = cli.api.post("/trial/clock", days_ahead=str(days_ahead))  # JSON has no number for `nan` or `inf`
    cli.show(moved, f"It is now {datetime.fromisoformat(moved['now']):%F %H:%M} UTC in this trial.")


@command(app, "status")
def status(cli: Cli) -> None:
    """Say whether the server is ready, and what is running and waiting."""
    found = cli.api.get("/status")
    cli.show(found, _status)
    if not found["ready"]:
        raise typer.Exit(UNAVAILABLE)


def _status(found: dict[str, Any]) -> str:
    parts = [display.fields(found, ["org", "ready", "url", "caller", "search", "answers"])]
    if office := found["post_office"]:
        ports = f"SMTP {office['smtp_port']}, IMAP {office['imap_port']}"
        parts.append(f"Post office on 127.0.0.1: {ports}, password {office['password']}")
    parts.append(display.table(found["actors"], ["kind", "name", "pid", "node"], ""))
    parts.append(display.fields({name: count for name, count in found["queues"].items() if count}))
    return "\n\n".join(filter(None, [*parts, *found["faults"]]))
