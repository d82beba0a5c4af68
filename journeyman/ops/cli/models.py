"""Commands for the built-in models and the chat model."""

from typing import Annotated, Any

import typer

from journeyman.ops.cli import display
from journeyman.ops.cli.command import Cli, command, group
from journeyman.ops.server.home import Home

app = typer.Typer()
model = group("Fetch the built-in models, look at the chat model, and let the org's content go to it.")
app.add_typer(model, name="model")


@command(model, "fetch")
def fetch(cli: Cli) -> None:
    """Download and prepare the models ahead of the first run. It needs no server and no home."""
    from journeyman.ops.client.text_files import settings_of
    from journeyman.ops.server.process import fetch_models, show_progress

    settings = settings_of(Home.named())
    show_progress()
    cli.show(fetch_models(settings), _fetched)


@command(model, "show")
def show_model(cli: Cli) -> None:
    """Say which chat model is set, and whether it may be used."""
    cli.show(cli.api.get("/model"), display.fields)


@command(model, "approve")
def approve_model(
    cli: Cli, withdraw: Annotated[bool, typer.Option("--withdraw", help="Take the approval back.")] = False
) -> None:
    """Let the org's content go to a chat model that isn't local."""
    cli.show(cli.api.post("/model/approval", approved=not withdraw), display.fields)


def _fetched(found: dict[str, Any]) -> str:
    return f"The models are ready in {found['folder']}.\n\n{display.table(found['models'], ['name', 'licence'], '')}"
