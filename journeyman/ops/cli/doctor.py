"""The command that tries each part of a server."""

from typing import Annotated, Any

import typer
from typer import Option

from journeyman.ops.cli import display
from journeyman.ops.cli.command import Cli, command
from journeyman.ops.server.home import Home
from journeyman.outcomes import UNAVAILABLE, Unavailable

app = typer.Typer()


@command(app, "doctor")
def doctor(
    cli: Cli, wait: Annotated[int, Option(min=1, max=240, metavar="SECONDS", help="For mail, and for connectors.")] = 60
) -> None:
    """Try the stores, the model, mail, Teams, connectors and tools for real, and say how to mend what fails."""
    try:
        found = cli.api.post("/doctor", wait=wait)
    except Unavailable as outage:
        from journeyman.ops.doctor import unserved

        found = unserved.examine(Home.in_use(), outage).model_dump()
    cli.show(found, "\n".join(map(_finding, found["checks"])))
    if not found["healthy"]:
        raise typer.Exit(UNAVAILABLE)


def _finding(check: dict[str, Any]) -> str:
    said = f"{check['part']}: {check['detail']}\n{check['mend']}"
    state = check["state"].replace("failed", "FAILED")
    return f"{state:10}{display.wrapped(said, ' ' * 10).lstrip()}"
