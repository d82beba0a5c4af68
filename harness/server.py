"""A real `journeyman serve`, with Ray, driven through the command line."""

import json
import os
import subprocess
import sys
import time
from contextlib import suppress
from datetime import timedelta
from functools import cache

import psutil
import pytest
import typer.testing
from typer.testing import CliRunner

from harness.office import at
from journeyman import clock
from journeyman.ops.cli.main import app
from journeyman.ops.client.trial_mail import TrialMailClient

TRAIN = "Which platform does the release train leave from?"


# Typer would build all the commands again for each call.
typer.testing._get_command = cache(typer.testing._get_command)


def until(look, seconds=150, every=0.1):
    deadline = time.monotonic() + seconds
    while True:
        spent = time.thread_time()
        if found := look():
            return found
        assert time.monotonic() < deadline, "It never happened."
        # Looking must leave the processor to what is waited for.
        time.sleep(max(every, min(10 * (time.thread_time() - spent), 1)))


class Server:
    def __init__(self, folder, **settings):
        self.folder, self.home = folder, folder / "home"
        self.env = {f"JOURNEYMAN_{name.upper()}": str(value) for name, value in settings.items()}
        self.env["JOURNEYMAN_HOME"] = str(self.home)
        self.process = None

    def invoke(self, *words, env=None, input=None):
        return CliRunner().invoke(app, list(map(str, words)), input, self.env | (env or {}), catch_exceptions=False)

    def run(self, *words, by=None, expect=0, **options):
        done = self.invoke(*words, *(["--as", at(by)] if by else []), "--json", **options)
        assert expect in (None, done.exit_code), done.output + self.log()
        return json.loads(done.stdout)

    def init(self, *options, org="Acme"):
        self.run("init", "--org", org, "--domain", "acme.example", "--admin", at("ada"), *options)
        return self

    def start(self, *options, prefix=()):
        return self.launch("serve", "--port", 0, *options, prefix=prefix).await_ready()

    def launch(self, *command, prefix=()):
        with (self.folder / "serve.log").open("ab") as log:
            words = [*prefix, sys.executable, "-m", "journeyman", *map(str, command)]
            self.process = subprocess.Popen(words, env=os.environ | self.env, stdout=log, stderr=log)
        return self

    def await_ready(self):
        until(lambda: self.process.poll() is not None or self.run("status", expect=None)["ready"], 180)
        self.status = self.run("status")
        return self

    def stop(self):
        if self.process and self.process.poll() is None:
            self.process.terminate()
            assert self.process.wait(60) == 0, self.log()

    def crash(self):
        family = psutil.Process(self.process.pid).children(recursive=True)
        self.process.kill()
        self.process.wait()
        for process in family:
            with suppress(psutil.NoSuchProcess):
                process.kill()

    def log(self):
        log = self.folder / "serve.log"
        return log.read_text(errors="replace")[-6000:] if log.exists() else ""

    def write(self, name, text):
        (self.folder / name).write_text(text, "utf-8")
        return self.folder / name

    def staff(self):
        people = [{"email": at(name), "name": f"{name.title()} Tester"} for name in ("mia", "lee", "bo", "cy")]
        build = {"name": "Build", "leads": [at("mia")], "members": [at("bo"), at("cy")]}
        self.run("apply", self.write("org.json", json.dumps({"people": people, "projects": [build]})))
        self.note("notes", "Build", "The release train leaves from platform 47B every second Tuesday.")
        return self

    def note(self, space, place, text, *options, time="2026-03-04T09:00:00Z", wait=True):
        row = {"id": space, "thread": space, "author": at("mia"), "time": time, "text": text}
        file = self.write(f"{space}.jsonl", json.dumps(row))
        return self.run("import", file, "--space", space, "--place", place, *["--wait"] * wait, *options)

    def spawn(self, name, *options, **how):
        words = ["--email", at(name), "--purpose", "Answer questions", "--master", at("mia"), "--backup", at("lee")]
        limits = ["--until", clock.now().date() + timedelta(days=365), "--spend-limit", 50, "--call-limit", 5000]
        return self.run("worker", "spawn", name, *words, *limits, "--place", "Build", *options, **how)

    def person(self, name):
        return TrialMailClient(self.status["post_office"], at(name))

    def actors(self, kind):
        return [
            each for each in self.run("status", expect=None).get("actors", []) if each["kind"] == kind and each["pid"]
        ]


@pytest.fixture
def server(tmp_path, models):
    """Not yet made or started."""
    server = Server(tmp_path)
    yield server
    server.stop()


@pytest.fixture(scope="session")
def trial(tmp_path_factory, models):
    """Shared by many tests, so each spawns workers and fills spaces of its own."""
    server = Server(tmp_path_factory.mktemp("trial"), idle_seconds=4).init("--trial")
    try:
        yield server.start().staff()
    finally:
        server.stop()
