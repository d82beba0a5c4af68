"""Commands for the threads that workers have handed over to people."""

from typing import Annotated

import typer

from journeyman.ops.cli import display
from journeyman.ops.cli.command import Cli, command, group, step

app = typer.Typer()
hand_over = group("See and deal with the threads that workers have handed over to people.")
app.add_typer(hand_over, name="hand-over")


@command(hand_over, "list")
def list_hand_overs(
    cli: Cli, ended: Annotated[bool, typer.Option("--ended", help="Those that are closed or handed back too.")] = False
) -> None:
    """List the threads that are with a person, the one that is due soonest first."""
    found = cli.api.get("/hand-overs", ended=ended)
    columns = ["code", "worker", "matter", "state", "owner", "due", "late", "sender", "subject"]
    cli.show(found, display.table(found["hand_overs"], columns, "No thread is waiting for a person."))


@command(hand_over, "take")
def take(cli: Cli, code: str) -> None:
    """Become a thread's owner."""
    _tend(cli, code, "take")


@command(hand_over, "pass")
def pass_on(cli: Cli, code: str, to: Annotated[str, typer.Option(metavar="EMAIL", help="Its new owner.")]) -> None:
    """Pass a thread on to a colleague, who may then read it."""
    _tend(cli, code, "pass-on", to)


@command(hand_over, "close")
def close(cli: Cli, code: str) -> None:
    """Mark a thread as dealt with. If its sender writes again, it goes back to its owner."""
    _tend(cli, code, "close")


@command(hand_over, "back")
def hand_back(cli: Cli, code: str) -> None:
    """Hand a thread back, so that the worker answers there again."""
    _tend(cli, code, "hand-back")


def _tend(cli: Cli, code: str, act: str, to: str | None = None) -> None:
    found = cli.api.post(f"/hand-overs/{step(code)}", act=act, to=to)
    cli.show(found, display.fields(found, ["code", "subject", "state", "owner", "due"]))
