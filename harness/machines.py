"""A person's machine: real Git, and the helper as Claude Code would run it. Nothing here is Claude Code itself."""

import json
import os
import re
import subprocess
import sys
import uuid

from mcp import Client, StdioServerParameters
from typer.testing import CliRunner

from journeyman.ops.cli.main import app
from journeyman.ops.helper.installed import Installed


class Machine:
    def __init__(self, folder, url, token):
        self.folder, self.helper = folder, folder / "journeyman" / "helper"
        self.settings = folder / "claude" / "settings.json"
        folder.mkdir(parents=True)
        self.env = {
            "HOME": str(folder),
            "XDG_CONFIG_HOME": str(folder / ".config"),
            "CLAUDE_CONFIG_DIR": str(folder / "claude"),
            "JOURNEYMAN_HOME": str(folder / "journeyman"),
            "GIT_CONFIG_NOSYSTEM": "1",
            "PATH": os.environ["PATH"],
        }
        self.sign_in = {"JOURNEYMAN_URL": url, "JOURNEYMAN_TOKEN": token}

    def run(self, *words, expect=0):
        done = CliRunner().invoke(app, [*map(str, words), "--json"], None, self.env | self.sign_in, False)
        assert done.exit_code == expect, done.output
        return json.loads(done.stdout)

    def install(self, *options):
        self.run("helper", "install", *options)
        return self

    def git(self, folder, *words):
        settings = ["-c", "user.name=T", "-c", "user.email=t@acme.example", "-c", "protocol.file.allow=always"]
        command = ["git", "-C", folder, *settings, *words]
        return subprocess.run(command, env=self.env, check=True, capture_output=True, text=True).stdout.strip()

    def repository(self, name, remote=None):
        self.git(self.folder, "init", name)
        for number in (1, 2):
            self.git(self.folder / name, "commit", "--allow-empty", "-m", f"{name} {number}")
        if remote:
            self.git(self.folder / name, "remote", "add", "origin", remote)
        return self.folder / name

    def clone(self, source, name, remote, *options):
        """From the disk. The remote is only ever read as a name."""
        self.git(self.folder, "clone", *options, source.as_uri(), name)
        self.git(self.folder / name, "remote", "set-url", "origin", remote)
        return self.folder / name

    def settle(self):
        subprocess.run(Installed(self.helper).command("send"), env=self.env, check=True)

    def configure(self, **changes):
        path = self.helper / "config.json"
        path.write_text(json.dumps(json.loads(path.read_text()) | changes))

    @property
    def token(self):
        return json.loads((self.helper / "config.json").read_text())["token"]

    def log(self):
        return (self.helper / "helper.log").read_text() if (self.helper / "helper.log").exists() else ""

    def open(self, folder):
        chat = Chat(self, folder)
        chat.told = chat.hear("SessionStart", source="startup")
        return chat

    def bridge(self, *options, **env):
        words, path = ["-m", "journeyman", "mcp", *options], {"PYTHONPATH": os.environ.get("PYTHONPATH", "")}
        return Client(StdioServerParameters(command=sys.executable, args=words, env=self.env | path | env))


class Chat:
    """One session of the app."""

    def __init__(self, machine, folder):
        self.machine, self.cwd, self.id, self.heard = machine, folder, str(uuid.uuid4()), ""
        project = machine.settings.parent / "projects" / re.sub(r"[^A-Za-z0-9]", "-", str(folder))
        self.transcript, self.memory = project / f"{self.id}.jsonl", project / "memory"
        self.memory.mkdir(parents=True, exist_ok=True)

    def fire(self, name, **fields):
        """Runs what the settings name for the event, and returns its output."""
        event = {"hook_event_name": name, "session_id": self.id, "transcript_path": self.transcript, "cwd": self.cwd}
        group = json.loads(self.machine.settings.read_bytes())["hooks"][name][-1]
        assert re.search(group.get("matcher", ""), fields.get("tool_name", ""))
        command, given = group["hooks"][0]["command"], json.dumps(event | fields, default=str)
        done = subprocess.run(command, shell=True, input=given, env=self.machine.env, capture_output=True, text=True)
        assert (done.returncode, done.stderr) == (0, "")
        said = json.loads(done.stdout)["hookSpecificOutput"] if done.stdout else {}
        self.heard += said.get("additionalContext", "") + "\n"
        return said

    def hear(self, name, **fields):
        """All that the model is told by the next prompt, whether or not the server was quick."""
        start = len(self.heard)
        self.fire(name, **fields)
        self.machine.settle()
        self.fire("UserPromptSubmit", prompt="Go on.")
        return self.heard[start:].strip()

    def touch(self, path, tool="Read"):
        return self.hear("PostToolUse", tool_name=tool, tool_input={"file_path": path})

    def write_memory(self, name, content):
        (self.memory / name).write_bytes(content.encode())
        self.fire("PostToolUse", tool_name="Write", tool_input={"file_path": self.memory / name})
        return self.memory / name

    def end(self, event="Stop"):
        assert self.fire(event) == {}
        self.machine.settle()

    @property
    def run(self):
        return re.search(r"run_\w+", self.heard)[0]

    @property
    def space(self):
        return re.findall(r"this stretch's notes (?:with (sp_\w+)|untagged)", self.heard)[-1] or None
