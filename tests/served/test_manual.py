"""The manual's shell blocks, run by bash against the shared trial, as one story."""

import json
import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

from harness import manual
from harness.office import at, plain
from harness.server import Server, until
from harness.services.tracker import TOKEN

DECIDED = "We decided to release on Thursdays from now on."


class Reader:
    """Someone who pastes the blocks into a terminal."""

    def __init__(self, trial, folder):
        self.trial, self.folder, self.pasted = trial, folder, set()
        path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
        self.env = os.environ | trial.env | {"PATH": path, "HOME": str(folder), "no_proxy": "*"}

    def paste(self, page, words, instead=(), by=None):
        """`instead` fills in placeholders and addresses: each pair replaces the next place that has its text."""
        block = manual.script(f"docs/{page}.md", words)
        for written, real in instead:
            assert written in block
            block = block.replace(written, str(real), 1)
        assert set(re.findall(r"://([^:/\s]+)", block)) <= {"127.0.0.1"}
        signed_in = f'journeyman() {{ command journeyman "$@" --as {at(by)}; }}\n' if by else ""
        done = self.shell(signed_in + block)
        self.pasted.add((f"docs/{page}.md", words))
        return done

    def shell(self, script):
        done = subprocess.run(
            ["bash", "-euc", script], cwd=self.folder, env=self.env, input="", capture_output=True, text=True
        )
        assert done.returncode == 0, script + done.stdout + done.stderr + self.trial.log()
        return done.stdout

    def save(self, name, text):
        (self.folder / name).parent.mkdir(exist_ok=True)
        (self.folder / name).write_text(text, "utf-8")
        return self.folder / name


@pytest.fixture
def reader(trial, tmp_path):
    yield Reader(trial, tmp_path)
    # Other modules go on with this trial, and expect its people's own names and only its own connector.
    trial.run("connector", "remove", "git", expect=None)
    trial.run("tool", "remove", "tracker", expect=None)
    trial.staff()


def test_the_manuals_examples_work_one_after_another(reader, trial, tracker):
    for page, home in (("tutorial", "journeyman-trial"), ("how-to/admin", "journeyman")):
        # The shared trial was made by the same command, and is already being served.
        assert f"Made Acme in {reader.folder / home}." in reader.paste(page, "init", [("journeyman serve", "")])

    reader.save("archive.mbox", *manual.blocks("docs/tutorial.md", "text"))
    reader.save("org.yaml", *manual.blocks("docs/tutorial.md", "yaml"))
    reader.paste("tutorial", "apply")
    assert f"“{DECIDED}” [1]" in reader.paste("tutorial", "spawn")
    assert trial.run("ask", "When do we release?")["outcome"] == "empty"  # Ada is in no team

    trial.run("apply", reader.save("walls.yaml", *manual.blocks("docs/reference/org-file.md", "yaml")))
    assert "Harbour" in reader.paste("how-to/admin", "spawn")

    reader.save("salaries/notes.jsonl", *manual.blocks("docs/how-to/import.md", "json"))
    assert re.search(r"0 kept, 1 duplicate.*1 kept", reader.paste("how-to/import", "import"), re.DOTALL)

    [record] = until(lambda: trial.run("record", "list", "Platform", "--kind", "decision", by="bo")["records"])
    said = reader.paste("knowledge", "record list", [("ID", record["id"])], by="bo")
    assert said.count("Thursdays") >= 2 and at("mia") in said

    answer = reader.paste("reference/api", "curl", [("http://127.0.0.1:8470", trial.status["url"])], by="bo")
    assert DECIDED in json.loads(answer)["text"]

    reader.shell(
        "git init -q shop && git -C shop -c user.name=Bo -c user.email=bo@acme.example commit -q --allow-empty"
        " -m 'Keep the basket for thirty days'"
    )
    reader.paste("how-to/connectors", "add git")
    assert "basket" in trial.run("search", "basket", by="bo")["hits"][0]["text"]

    reader.save("token.txt", TOKEN)
    assert "create" in reader.paste("tools", "register", [("https://tracker.acme.example/mcp", tracker.url)])
    assert "Check the tracker" in reader.paste("tools", "instructions", by="mia")
    states = {each["part"]: each["state"] for each in trial.run("doctor")["checks"]}
    assert states["git connector shop"] == states["tool server tracker"] == "ok"

    trial.run("worker", "set", "Wren", "--autonomy", "drafts-only")
    bo = trial.person("bo")
    asked = [bo.write(at("wren"), "Releases", "When do we release?") for _ in range(3)]
    waiting = until(lambda: len(found := trial.run("approval", "list", by="mia")["approvals"]) == 3 and found)
    ids = [(" ID", f" {each['id']}") for each in (waiting[0], *waiting)]
    assert DECIDED in reader.paste("how-to/master", "approve", ids, by="mia")
    until(lambda: any("phone if it is urgent" in plain(reply) for each in asked for reply in bo.replies_to(each)))

    assert "1 rejected" in reader.paste("how-to/master", "review", by="mia")
    [invitation] = re.findall(r"jm\.globex\.\S+", reader.paste("how-to/operator", "org create"))
    has_a_memory_of_its_own(trial, Server(reader.folder), invitation)
    second_org = ("--receipts", "--no-receipts --receipts")  # it was made above, and has erased nothing
    assert "Restored" in reader.paste("how-to/operator", "backup", [("/srv/new", reader.folder / "new"), second_org])
    assert reader.pasted == set(manual.RUN)


def has_a_memory_of_its_own(trial, laptop, invitation):
    laptop.run("login", "--url", trial.status["url"], "--invitation", input=invitation)
    laptop.run("place", "create", "Yard", "--kind", "team")
    laptop.note("yard", "Yard", "The goods train leaves from siding 9.")
    assert [hit["text"] for hit in laptop.run("search", "train")["hits"]] == ["The goods train leaves from siding 9."]
    assert "siding" not in str(trial.run("search", "goods train siding", by="bo"))
