"""Commands for the audit log, and for asking why."""

import json
from datetime import datetime
from pathlib import Path
from typing import Annotated, Any

import typer
from typer import Option

from journeyman.ops.cli import display
from journeyman.ops.cli.command import Cli, command, group, step
from journeyman.outcomes import Refused

app = typer.Typer()
audit = group("Read and verify the audit log.")
policy = group("Ask the rules.")
app.add_typer(audit, name="audit")
app.add_typer(policy, name="policy")


@command(audit, "list")
def list_entries(
    cli: Cli,
    actor: str | None = None,
    act: str | None = None,
    target: str | None = None,
    since: datetime | None = None,
    limit: int = 50,
) -> None:
    """List the latest entries."""
    found = cli.api.get(
        "/audit", actor=actor, act=act, target=target, since=since and since.astimezone().isoformat(), limit=limit
    )
    rows = [each | {"details": [f"{k}={v}" for k, v in each["details"].items() if v]} for each in found["entries"]]
    cli.show(found, display.table(rows, ["number", "time", "actor", "act", "target", "details"], "No entries."))


@command(audit, "head")
def head(cli: Cli) -> None:
    """Print the log's head. Keep it somewhere else, to verify against later."""
    cli.show(cli.api.get("/audit/head"), json.dumps)


@command(audit, "verify")
def verify(cli: Cli, head: Annotated[Path | None, Option(help="A file that `audit head` printed.")] = None) -> None:
    """Find any entry that was edited, removed or moved."""
    from journeyman.ops.client.text_files import read_text

    try:
        exported = head and json.loads(read_text(head), parse_constant=str)
    except ValueError as error:
        raise Refused("bad-input", f"{head} is not JSON: {error}.", "Give what `audit head` printed.") from error
    if head and not exported:
        raise Refused("bad-input", f"{head} holds no head.", "Give what `audit head` printed.")
    found = cli.api.send("POST", "/audit/verify", json=exported)
    cli.show(found | {"outcome": "verified"}, f"All {found['number']} entries are whole and in order.")


@command(policy, "explain")
def explain(
    cli: Cli,
    actor: Annotated[str, typer.Argument(help="Any address, or a worker's name.")],
    item: Annotated[str, typer.Argument(help="The ID of a source, a reply or a space.")],
    to: Annotated[str | None, Option(metavar="EMAIL", help="Ask about sending it there.")] = None,
) -> None:
    """May this actor see this, or send it to that address, and by which rule?"""
    cli.show(cli.api.get("/policy/explain", actor=actor, item=item, to=to), _explanation)


@command(app, "trace")
def trace(cli: Cli, id: str) -> None:
    """List all that was derived from a source, and everyone who was sent or shown any of it."""
    found = cli.api.get(f"/trace/{step(id)}")
    told = display.table(found["told"], ["time", "recipient", "how", "record"], "Nobody was told any of it.")
    cli.show(found, f"Derived: {', '.join(found['derived']) or 'nothing'}\n\n{told}")


def _explanation(found: dict[str, Any]) -> str:
    verdict = "Allowed." if found["allowed"] else f"Refused by {found['rule']}."
    return f"{verdict}\n\n{display.table(found['rulings'], ['about', 'rule', 'allows', 'why'], '')}"
