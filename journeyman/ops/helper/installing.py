"""Putting the helper on this machine, looking at it, and taking it off."""

import json
import shlex
import shutil
import subprocess
import sys
from datetime import datetime, timedelta
from pathlib import Path
from typing import Any

from journeyman import clock
from journeyman.files import write_private
from journeyman.ops.client.client import Client
from journeyman.ops.helper.app_settings import EVENTS, AppSettings
from journeyman.ops.helper.hook.sending import APP
from journeyman.ops.helper.installed import Installed
from journeyman.ops.server.home import Home
from journeyman.outcomes import Refused, Unavailable

HOOK = Path(__file__).with_name("hook")
RENEW_WITHIN = timedelta(days=30)


def install(api: Client, token: str | None) -> dict[str, Any]:
    """Install the helper. Without a token, make one as the person whom `api` signs in."""
    helper, settings, home = Installed.here(), AppSettings(), Home.in_use()
    before, me = helper.read(), (Client(api.url, token) if token else api).get("/status")
    owner = {"org": me["org"], "person": me["caller"] if "@" in me["caller"] else None}
    if before and not _same_owner(before, owner):
        if _unsent(helper):
            message = "The helper holds unsent posts of another person or org."
            raise Refused("unsent-posts", message, "Run `journeyman helper send`, or `helper uninstall --discard`.")
        shutil.rmtree(helper.folder)
        before = {}
    credential = {"token": token, "agent": None, "deadline": None} if token else _credential(api, before)
    # The home's own server may be on another port next time.
    server = {"url": None if api.url == home.url() else api.url, "home": str(home.folder)}
    _keep(helper.folder / "config.json", json.dumps(owner | credential | server))
    _copy_hook(helper)
    if credential["token"] != before.get("token"):  # each token has its own editions
        for name in ("manifest", "server"):
            (helper.folder / "state" / f"{name}.json").unlink(missing_ok=True)
    settings.add(shlex.join(helper.command("event")))
    bridge = [sys.executable, "-P", "-m", "journeyman", "mcp", "--helper"]
    adding = ["claude", "mcp", "add", "journeyman", "--scope", "user", "-e", f"JOURNEYMAN_HOME={helper.folder.parent}"]
    return status() | {"add_mcp_server": shlex.join([*adding, "--", *bridge]), "warning": _warning(helper)}


def uninstall(acting_as: str | None, *, discard: bool) -> dict[str, Any]:
    helper = Installed.here()
    AppSettings().remove()
    config, warning = helper.read(), None
    if agent := config.get("agent"):
        try:
            Client.of(Home.in_use(), acting_as).send("DELETE", f"/agents/{agent}")
        except (Refused, Unavailable) as failure:
            warning = f"Its token still works. {failure} Then run `journeyman agent remove {agent}`."
    if kept := 0 if discard else _unsent(helper):
        write_private(helper.folder / "config.json", json.dumps(config | {"token": None, "agent": None}))
        _remove(helper.hook)
    else:
        _remove(helper.folder)
    return {"outcome": "done", "unsent_kept": kept, "warning": warning}


def status() -> dict[str, Any]:
    """Report on the helper, from this machine's files alone."""
    helper, settings = Installed.here(), AppSettings()
    config = helper.read()
    return {
        "installed": helper.hook.exists() and bool(config.get("token")) and settings.hooked() == list(EVENTS),
        "up_to_date": _modules(helper.hook) == _modules(HOOK),
        "org": config.get("org"),
        "person": config.get("person"),
        "token_ends": config.get("deadline"),
        "settings": str(settings.path),
        "folder": str(helper.folder),
        "spaces": len(helper.read("state/manifest.json").get("spaces", {})),
        "queued": len(helper.posts("queue")),
        "set_aside": len(helper.posts("refused")),
        "waiting_because": helper.read("state/server.json").get("away"),
    }


def send(*, again: bool) -> dict[str, Any]:
    helper = Installed.here()
    helper.token()
    for path in helper.posts("refused") if again else ():
        path.replace(helper.folder / "queue" / path.name)
    subprocess.run(helper.command("send"), check=True)
    if (found := status())["queued"] and found["waiting_because"]:
        raise Unavailable(f"{found['queued']} posts wait. {found['waiting_because']}")
    return found


def _modules(folder: Path) -> dict[str, str]:
    return {path.name: path.read_text("utf-8", "replace") for path in folder.glob("*.py")}


def _copy_hook(helper: Installed) -> None:
    """Copy the hook by way of a draft, so that an interruption leaves no mix of two versions."""
    if _modules(helper.hook) != (modules := _modules(HOOK)):
        draft = helper.hook.with_suffix(".new")
        _remove(draft)
        for name, text in modules.items():
            write_private(draft / name, text)
        _remove(helper.hook)
        draft.rename(helper.hook)


def _remove(folder: Path) -> None:
    if folder.exists():
        shutil.rmtree(folder)


def _same_owner(before: dict[str, Any], now: dict[str, Any]) -> bool:
    """Tell whether two tokens may have the same owner. An agent's token doesn't tell whose it is."""
    return bool(before["org"] == now["org"]) and len({before["person"], now["person"]} - {None}) <= 1


def _credential(api: Client, before: dict[str, Any]) -> dict[str, Any]:
    living = [each for each in api.get("/agents")["agents"] if each["id"] == before.get("agent")]
    if living and datetime.fromisoformat(living[0]["deadline"]) > clock.real_now() + RENEW_WITHIN:
        return {name: before[name] for name in ("token", "agent", "deadline")}
    made = api.post("/agents", app=APP)
    for each in living:
        api.send("DELETE", f"/agents/{each['id']}")
    return {"token": made["token"], "agent": made["id"], "deadline": made["deadline"]}


def _warning(helper: Installed) -> str | None:
    try:
        Client(helper.url(), helper.token()).post("/manifest")
    except (Refused, Unavailable) as failure:
        return f"It gets no manifest, so the server must rule on each new folder. {failure}"
    return None


def _unsent(helper: Installed) -> int:
    return len(helper.posts("queue") + helper.posts("refused"))


def _keep(path: Path, text: str) -> None:
    if not path.exists() or path.read_text("utf-8") != text:
        write_private(path, text)
