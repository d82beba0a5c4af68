"""The demo's own server: a fresh trial, which no setting meant for a real org can reach."""

import os
import shutil
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cached_property
from typing import Any, TypeVar

from journeyman import clock
from journeyman.ops.client.client import Client
from journeyman.ops.client.text_files import settings_of
from journeyman.ops.demo import company
from journeyman.ops.server.home import Home
from journeyman.ops.server.process import find_models, show_progress
from journeyman.ops.server.setup import initialise
from journeyman.outcomes import Refused, Unavailable

START_LIMIT = 600
_KEPT_SETTINGS = ("JOURNEYMAN_EMBEDDER", "JOURNEYMAN_EMBEDDER_FILE", "JOURNEYMAN_MODELS_FOLDER")

R = TypeVar("R")


class DemoServer:
    def __init__(self, home: Home, process: subprocess.Popen[bytes]) -> None:
        self.home = home
        self.process = process

    @cached_property
    def api(self) -> Client:
        return Client.of(self.home)

    @cached_property
    def post_office(self) -> dict[str, Any]:
        return dict(self.api.get("/status")["post_office"])

    def until(self, look: Callable[[], R]) -> R:
        deadline = time.monotonic() + START_LIMIT
        while not (found := look()):
            if time.monotonic() > deadline or self.process.poll() is not None:
                raise Unavailable("The demo's server stopped, or is stuck.")
            time.sleep(0.1)
        return found


@contextmanager
def demo_server(home: Home, days_ago: int) -> Iterator[DemoServer]:
    _clear(home)
    for name in [name for name in os.environ if name.startswith("JOURNEYMAN_") and name not in _KEPT_SETTINGS]:
        del os.environ[name]
    # Here a person sees the progress, and a slow download uses up none of the wait for the server.
    show_progress()
    find_models(settings_of(home))
    with (home.folder / "demo.log").open("wb") as log:
        _found(home, days_ago)
        words = [sys.executable, "-P", "-m", "journeyman", "serve", "--port", "0", "--days-ahead", str(-days_ago)]
        variables = os.environ | {"JOURNEYMAN_HOME": str(home.folder)}
        server = DemoServer(home, subprocess.Popen(words, env=variables, stdout=log, stderr=log))
    try:
        server.until(lambda: home.url() and server.api.get("/status")["ready"])
        yield server
    except Unavailable as outage:
        raise Unavailable(f"{outage} See {log.name}.") from outage
    finally:
        server.process.terminate()
        server.process.wait()


def _clear(home: Home) -> None:
    if home.url():
        raise Refused("already-serving", "A demo is already running.", "Stop it first.")
    if home.folder.exists() and not (home.folder / "demo.log").exists() and any(home.folder.iterdir()):
        raise Refused("home-taken", f"{home.folder} holds something else.", "Set JOURNEYMAN_HOME to another folder.")
    shutil.rmtree(home.folder, ignore_errors=True)
    home.folder.mkdir(mode=0o700, parents=True)


def _found(home: Home, days_ago: int) -> None:
    """Make the org in the past, so that the audit log begins with it."""
    clock.set_ahead(-days_ago)
    try:
        initialise(home, company.ORG_SPEC)
    finally:
        clock.set_ahead(0)
