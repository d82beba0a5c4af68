"""How Git reaches a remote: with the connector's own credential alone, and at an address that has been checked."""

import base64
import os
import re
import shlex
import socket
import tempfile
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from pathlib import Path
from urllib.request import getproxies, proxy_bypass

from journeyman import destinations
from journeyman.connectors.feeds.platform import ShutOut
from journeyman.files import write_private
from journeyman.mailbox.transport.wire import is_loopback
from journeyman.outcomes import Refused, Unavailable

# Strict, so that Git can't find another host in an address than we do.
_HOST = r"(?P<host>\w[\w.-]*|\[[0-9a-fA-F:.]+\])"
_HTTP = re.compile(rf"(?P<scheme>https?)://{_HOST}(?::(?P<port>\d{{1,5}}))?(?:/|$)", re.ASCII)
_SSH = re.compile(rf"(?P<url>ssh://)?\w[\w.-]*@{_HOST}(?(url)(?::(?P<port>\d{{1,5}}))?/|:)", re.ASCII)


@asynccontextmanager
async def variables_for(source: str, login: str) -> AsyncIterator[dict[str, str]]:
    """Yield Git's environment for a remote. Its home is empty, or curl would find the server user's `.netrc`."""
    with tempfile.TemporaryDirectory() as home:
        if source.startswith("/"):
            settings = {"protocol.file.allow": "always"}
        elif remote := _HTTP.match(source):
            settings = await _over_http(remote, login)
        elif remote := _SSH.match(source):
            settings = await _over_ssh(remote, login, Path(home, "key"))
        else:
            raise Refused("bad-input", f"{source} is no Git remote.", "Write https://HOST/PATH or USER@HOST:PATH.")
        settings |= {"protocol.allow": "never", "gc.autoDetach": "false"}
        variables = {"HOME": home, "GIT_CONFIG_COUNT": str(len(settings))}
        if not source.startswith("/"):  # a folder needs no credential, but may need the system's `safe.directory`
            variables["GIT_CONFIG_NOSYSTEM"] = "1"
        for number, (key, value) in enumerate(settings.items()):  # not as arguments, which any user can read
            variables |= {f"GIT_CONFIG_KEY_{number}": key, f"GIT_CONFIG_VALUE_{number}": value}
        yield variables


async def _over_http(remote: re.Match[str], login: str) -> dict[str, str]:
    host, settings = remote["host"].strip("[]"), {"protocol.https.allow": "always", "http.followRedirects": "false"}
    if remote["scheme"] == "http" and is_loopback(host):
        settings |= {"protocol.http.allow": "always", "http.proxy": ""}
    if login:
        settings["http.extraHeader"] = f"Authorization: Basic {base64.b64encode(login.encode()).decode()}"
    try:
        addresses = [f"[{each}]" if ":" in each else each for each in await destinations.resolve(host)]
    except socket.gaierror as error:
        if "https" in getproxies() and not proxy_bypass(host):  # only the proxy may know the name
            return settings
        raise _unknown(host) from error
    port = remote["port"] or {"https": 443, "http": 80}[remote["scheme"]]
    return settings if ":" in host else settings | {"http.curloptResolve": f"{host}:{port}:{','.join(addresses)}"}


async def _over_ssh(remote: re.Match[str], key: str, file: Path) -> dict[str, str]:
    """Return Git's settings for an SSH remote. Of the server's own SSH files, only the known hosts are used."""
    if "PRIVATE KEY-----" not in key:
        remedy = "Give a deploy key with no passphrase as `--secret-file`, or use the https address."
        raise ShutOut("platform-login", "An SSH remote needs a private key of the connector's own.", remedy)
    host, port = remote["host"].strip("[]").lower(), int(remote["port"] or 22)
    try:
        address = min(await destinations.resolve(host), key=lambda each: ":" in each)  # ssh takes one, so IPv4 first
    except socket.gaierror as error:
        raise _unknown(host) from error
    write_private(file, key.replace("\r\n", "\n").strip() + "\n")
    options = {
        "BatchMode": "yes",
        "PreferredAuthentications": "publickey",
        "IdentityFile": f'"{file}"',
        "IdentitiesOnly": "yes",
        "IdentityAgent": "none",
        "HostName": address,
        "HostKeyAlias": host if port == 22 else f"[{host}]:{port}",
    }
    command = ["ssh", "-F", os.devnull, *(f"-o{name}={value}" for name, value in options.items())]
    return {"protocol.ssh.allow": "always", "core.sshCommand": shlex.join(command)}


def _unknown(host: str) -> Unavailable:
    return Unavailable(f"The name {host} can't be resolved.")
