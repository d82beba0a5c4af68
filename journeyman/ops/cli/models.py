"""The `model` group of commands, and those in it for the built-in models."""

from typing import Any

import typer

from journeyman.ops.cli import display
from journeyman.ops.cli.command import Cli, command, group
from journeyman.ops.server.home import Home

app = typer.Typer()
model = group("Fetch the built-in models, and set up and choose chat models.")
app.add_typer(model, name="model")


@command(model, "fetch")
def fetch(cli: Cli) -> None:
    """Download and prepare the models ahead of the first run. It needs no server and no home."""
    from journeyman.ops.client.text_files import settings_of
    from journeyman.ops.server.process import fetch_models, show_progress

    settings = settings_of(Home.named())
    show_progress()
    cli.show(fetch_models(settings), _fetched)


def _fetched(found: dict[str, Any]) -> str:
    return f"The models are ready in {found['folder']}.\n\n{display.table(found['models'], ['name', 'licence'], '')}"
