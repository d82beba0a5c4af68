"""The command that gives a worker its mailbox."""

import sys
import time
from pathlib import Path
from typing import Annotated, Any, Literal

import typer
from typer import Option

from journeyman.ops.cli.command import Cli, command, group, step
from journeyman.outcomes import UNAVAILABLE, Refused

mailbox = group("Connect a worker to a real mailbox.")

_PORTS = {"imaps": 993, "imap": 143, "smtps": 465, "smtp": 587}
_USUAL_SERVERS = {
    "microsoft": ("imaps://outlook.office365.com", "smtp://smtp.office365.com"),
    "google": ("imaps://imap.gmail.com", "smtps://smtp.gmail.com"),
}


@command(mailbox, "set")
def set_mailbox(
    cli: Cli,
    name: str,
    provider: Annotated[Literal["microsoft", "google", "postfix"], Option(help="Whose marks verify a sender.")],
    transport: Annotated[
        Literal["imap", "graph"], Option(help="graph: Microsoft Graph, where IMAP and SMTP AUTH are off.")
    ] = "imap",
    imap: Annotated[str | None, Option(metavar="URL", help="imaps://HOST for TLS, imap://HOST for STARTTLS.")] = None,
    smtp: Annotated[str | None, Option(metavar="URL", help="smtps://HOST for TLS, smtp://HOST for STARTTLS.")] = None,
    login: Annotated[str | None, Option(help="The default is the worker's address.")] = None,
    auth: Annotated[
        Literal["password", "microsoft", "google"] | None, Option(help="The default follows the provider.")
    ] = None,
    secret_file: Annotated[
        Path | None, Option(help="Holds the password, client secret or service account key. - reads standard input.")
    ] = None,
    server_name: Annotated[str | None, Option(help="Postfix: its name in Authentication-Results.")] = None,
    tenant: Annotated[str | None, Option(help="Microsoft: the directory ID.")] = None,
    client_id: Annotated[str | None, Option(help="Microsoft: the application ID.")] = None,
    token_url: Annotated[str | None, Option(help="For a national cloud.")] = None,
    graph_url: Annotated[str | None, Option(help="For Graph in a national cloud.")] = None,
    ca_file: Annotated[Path | None, Option(help="A private certificate authority, as PEM.")] = None,
    folder: str = "INBOX",
    catch_all: Annotated[bool, Option("--catch-all", help="The mailbox is shared by several workers.")] = False,
    no_tls: Annotated[bool, Option("--no-tls", help="Only for servers on this machine.")] = False,
    wait: Annotated[int, Option(metavar="SECONDS", help="How long to wait for the test message.")] = 60,
) -> None:
    """Bind a worker to its own mailbox or a shared one, and send a test message through it."""
    from journeyman.ops.client.text_files import read_secret, read_text

    route = f"/workers/{step(name)}"
    usual = _USUAL_SERVERS.get(provider, (None, None)) if transport == "imap" else (None, None)
    servers = {"imap": imap or usual[0], "smtp": smtp or usual[1]}
    account = {
        **{name: _server(name, url, no_tls) for name, url in servers.items() if url or transport == "imap"},
        "transport": transport,
        "graph_url": graph_url,
        "login": login or cli.api.get(route)["email"],
        "auth": auth or ("password" if provider == "postfix" else provider),
        "tenant": tenant,
        "client_id": client_id,
        "token_url": token_url,
        "ca": ca_file and read_text(ca_file),
        "folder": folder,
    }
    secret = read_secret(secret_file)
    trust = {"preset": provider, "server_name": server_name}
    body = {"account": account, "trust": trust, "catch_all": catch_all, "secret": secret}
    worker, deadline = cli.api.send("PUT", f"{route}/mailbox", json=body), time.monotonic() + wait
    print("Waiting for a test message to go out and come back…", file=sys.stderr)
    while worker["awaiting_test"] and time.monotonic() < deadline:
        time.sleep(0.25)
        worker = cli.api.get(route)
    reached = f"is reachable. {worker['mailbox_doubt'] or ''}".rstrip()
    verdict = reached if worker["reachable"] else f"is not reachable yet. {worker['unreachable_because']}"
    cli.show(worker, f"{worker['name']} {verdict}")
    if wait and not worker["reachable"]:
        raise typer.Exit(UNAVAILABLE)


def _server(protocol: str, url: str | None, no_tls: bool) -> dict[str, Any]:
    from urllib.parse import urlsplit

    remedy = f"Give `--{protocol} {protocol}s://HOST` for TLS, or `{protocol}://HOST:PORT` for STARTTLS."
    try:
        parts = urlsplit(url or "")
        port = parts.port
    except ValueError as error:
        raise Refused("bad-input", f"{url} has a bad host or port.", remedy) from error
    if parts.scheme not in (protocol, f"{protocol}s") or not parts.hostname:
        raise Refused("bad-input", f"The {protocol.upper()} server is missing, or is not such a URL.", remedy)
    security = "tls" if parts.scheme.endswith("s") else "none" if no_tls else "starttls"
    return {"host": parts.hostname, "port": port or _PORTS[parts.scheme], "security": security}
