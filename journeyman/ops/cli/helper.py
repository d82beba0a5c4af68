"""Commands that join a person's AI app to the memory: the helper, and the stdio bridge."""

import sys
from pathlib import Path
from typing import Annotated

import typer
from typer import Option

from journeyman.ops.cli import display
from journeyman.ops.cli.command import Cli, command, group
from journeyman.outcomes import Refused

app = typer.Typer()
helper = group("Tell Claude Code which space it works in, and copy its memory files in.")
app.add_typer(helper, name="helper")


@command(app, "mcp")
def mcp(
    cli: Cli, as_helper: Annotated[bool, Option("--helper", help="Use the helper's server and token.")] = False
) -> None:
    """Serve the MCP tools on standard input and output, for an app that starts its servers as commands."""
    from journeyman.ops.mcp.bridge import Bridge

    Bridge(as_helper, cli.acting_as).serve()


@command(helper, "install")
def install(
    cli: Cli,
    token_file: Annotated[Path | None, Option(help="A file with a token to use, in place of a new one.")] = None,
) -> None:
    """Add the hooks to Claude Code's settings. Run it again to renew the token or update the hook."""
    _check_system()
    from journeyman.ops.client.text_files import read_secret
    from journeyman.ops.helper import installing

    done = installing.install(cli.api, read_secret(token_file))
    words = f"The hooks are in {done['settings']}. To give Claude Code the tools, run:\n    {done['add_mcp_server']}"
    cli.show(done, "\n\n".join(filter(None, [words, done["warning"]])))


@command(helper, "uninstall")
def uninstall(
    cli: Cli, discard: Annotated[bool, Option("--discard", help="Also delete the posts that were never sent.")] = False
) -> None:
    """Remove the hooks, and end the token that was made for them."""
    _check_system()
    from journeyman.ops.helper import installing

    done = installing.uninstall(cli.acting_as, discard=discard)
    kept = done["unsent_kept"] and f"{done['unsent_kept']} unsent posts are kept for the next install."
    cli.show(
        done, "\n".join(filter(None, ["Removed. Also run `claude mcp remove journeyman`.", kept, done["warning"]]))
    )


@command(helper, "status")
def status(cli: Cli) -> None:
    """Say whether it is installed, and what it has not sent."""
    _check_system()
    from journeyman.ops.helper import installing

    cli.show(installing.status(), display.fields)


@command(helper, "send")
def send(cli: Cli, again: Annotated[bool, Option("--again", help="Also those that were set aside.")] = False) -> None:
    """Send the queued posts now."""
    _check_system()
    from journeyman.ops.helper import installing

    cli.show(installing.send(again=again), display.fields)


def _check_system() -> None:
    if sys.platform == "win32":
        raise Refused("unsupported", "The helper needs Linux or macOS.", "Use WSL, or the MCP tools alone.")
