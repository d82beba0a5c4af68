"""The helper and the bridge as real processes, with real Git, against the service on a real port."""

import ast
import json
import socket
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import pytest
from hypothesis import given
from hypothesis import strategies as st

from harness.machines import Chat, Machine
from journeyman.graph.records.memory import Source
from journeyman.graph.records.sessions import Run
from journeyman.graph.records.spaces import Sign
from journeyman.memory.sessions import app_rules, pool
from journeyman.ops.helper.hook import sightings
from journeyman.ops.helper.installed import Installed
from journeyman.ops.helper.installing import HOOK
from journeyman.org.spaces import tenants
from journeyman.org.spaces.git_remotes import plain_remote
from journeyman.org.workers import agents
from tests.memory.sessions.conftest import App

SHOP, HARBOUR = "git@git.acme.example:acme/shop.git", "https://git.northwind.example/nw/harbour"
PORT = "The staging database listens on port 54917."


@pytest.fixture
def machine_of(firm, front, tmp_path):
    made = []

    async def make(person):
        made.append(Machine(tmp_path / f"{person} {len(made)}", url, await front.token(person)))
        return made[-1]

    with front.listening() as url:
        yield make
        for machine in made:
            if (machine.helper / "hook").exists():
                machine.settle()


@pytest.fixture
async def laptop(machine_of):
    machine = (await machine_of("bo")).install()
    yield machine
    assert "Traceback" not in machine.log()


@pytest.fixture
async def shop(front, laptop):
    """A repository that Bo has linked to the team Ops, and a session in it."""
    return await linked(front, laptop, "shop", SHOP, "Ops")


async def linked(front, machine, name, remote, place):
    chat = machine.open(machine.repository(name, remote))
    await front.ok(machine.token, "PUT", f"/folders/{chat.space}/answer", {"answer": "link", "to": place})
    return chat


@contextmanager
def away(machine):
    """A port of our own, on which nothing listens."""
    machine.settle()
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        machine.configure(url=f"http://127.0.0.1:{deaf.getsockname()[1]}")
        yield
        machine.settle()
    machine.configure(url=machine.sign_in["JOURNEYMAN_URL"])


async def kept(firm):
    return {each.body: each.space for each in await firm.records(Source) if each.kept_as}


def test_the_hook_needs_only_the_standard_library():
    nodes = [node for path in HOOK.glob("*.py") for node in ast.walk(ast.parse(path.read_text()))]
    names = [alias.name for node in nodes if isinstance(node, ast.Import) for alias in node.names]
    names += [node.module for node in nodes if isinstance(node, ast.ImportFrom) and node.level != 1]
    assert names and {name.partition(".")[0] for name in names} <= sys.stdlib_module_names


PIECES = "https:// SSH:// file:// git@ bo:p@ss@ www. GitHub.com ssh.github.com altssh.gitlab.com altssh.bitbucket.org"


@given(
    st.lists(
        st.sampled_from([*PIECES.split(), *[":", "/", "\\", "443", "Acme", ".git", "?a=b", "#c", "[::1]", "C:"], " "])
    ).map("".join)
)
def test_it_spells_a_remote_as_the_server_does(remote):
    assert sightings.plain_remote(remote) == plain_remote(remote)


async def test_every_way_into_a_repository_gives_its_space(machine_of, shop):
    machine = (await machine_of("cy")).install()
    (machine.folder / ".ssh").mkdir()
    (machine.folder / ".ssh/config").write_text(
        "Host other\n HostName x.example\nHost work\n HostName git.acme.example\n"
    )
    machine.git(machine.folder, "config", "--global", "url.https://git.acme.example/.insteadOf", "acme:")
    https = machine.clone(shop.cwd, "https", "https://git.acme.example/Acme/Shop")
    machine.git(https, "remote", "add", "upstream", "https://git.acme.example/other/thing")
    machine.git(https, "worktree", "add", "../tree")
    (https / "src").mkdir()
    (machine.folder / "link").symlink_to(https / "src")
    outer = machine.repository("outer", "git@git.acme.example:acme/outer.git")
    machine.git(outer, "submodule", "add", shop.cwd, "inner")
    machine.git(outer / "inner", "remote", "set-url", "origin", SHOP)
    # Shallow, so that only the remote can match.
    ways = {"alias": "work:acme/shop.git", "short": "acme:acme/shop", "sole": SHOP}
    clones = [machine.clone(shop.cwd, name, remote, "--depth=1") for name, remote in ways.items()]
    machine.git(clones[-1], "remote", "rename", "origin", "company")
    for folder in (https, machine.folder / "tree", machine.folder / "link", outer / "inner", *clones):
        chat = machine.open(folder)
        assert (chat.space, "Ask the person" in chat.told) == (shop.space, False), folder
    assert machine.open(outer).space != shop.space
    assert machine.log() == ""


async def test_a_fork_is_another_space_and_is_asked_about_once(firm, laptop, machine_of, shop):
    fork = laptop.clone(shop.cwd, "fork", "git@git.acme.example:bo/shop.git")
    laptop.git(fork, "remote", "add", "upstream", SHOP)
    (fork / ".journeyman").write_text(shop.space)
    chat = laptop.open(fork)
    assert chat.space != shop.space
    assert chat.told.count(f"same first commit as {shop.space}") == 1
    machine = (await machine_of("bo")).install()
    again = machine.open(machine.clone(fork, "elsewhere", "https://git.acme.example/bo/shop"))
    assert (again.space, "Ask the person" in again.told + laptop.open(fork).told) == (chat.space, False)
    shallow = laptop.open(laptop.clone(shop.cwd, "shallow", "git@git.acme.example:x/y.git", "--depth=1"))
    assert [each.kind for each in await firm.records(Sign, space=shallow.space)] == ["remote"]


async def test_a_marker_file_names_a_space_and_nothing_else_in_it_is_sent(laptop):
    (notes := laptop.folder / "notes" / "2026").mkdir(parents=True)
    (notes.parent / ".journeyman").write_text("\ufeffsp_ops\r\n")
    assert laptop.open(notes).space == "sp_ops"
    (laptop.folder / ".journeyman").write_text("my diary")
    with away(laptop):
        chat = laptop.open(laptop.folder)
        assert ["diary" in path.read_text() for path in (laptop.helper / "queue").iterdir()] == [False]
    assert "No space" in chat.hear("UserPromptSubmit", prompt="Where are we?")


async def test_credentials_reach_neither_the_queue_the_log_nor_the_model(laptop):
    remotes = [
        "https://bo:hunter2@git.acme.example/acme/shop.git",
        "https://git.acme.example/acme/shop?token=hunter2",
        "https://bo:12/hunter2@git.acme.example/acme/shop",
        "cached::https://hunter2@git.acme.example/acme/shop",
        "ext::sshpass -p hunter2 ssh git.acme.example",
    ]
    repository = laptop.repository("shop", SHOP)
    with away(laptop):
        for remote in remotes:
            laptop.git(repository, "remote", "set-url", "origin", remote)
            chat = laptop.open(repository)
            assert "hunter2" not in chat.heard
        chat.write_memory("clone.md", f"Clone it from {remotes[0]} or {remotes[1]} first.")
        chat.end()
        held = "".join(path.read_text() for end in ("json", "log") for path in laptop.helper.rglob(f"*.{end}"))
    assert held.count("git.acme.example/acme/shop") > 3
    assert "hunter2" not in held


async def test_the_stretch_follows_folders_and_files_but_not_into_nowhere(firm, front, laptop, shop, tmp_path):
    kiosk = await linked(front, laptop, "kiosk", "git@git.acme.example:acme/kiosk.git", "Ops")
    (site := laptop.folder / "store" / "site").mkdir(parents=True)
    declared = await App(front, laptop.token).start(str(site), declare={"kind": "group", "path": str(site.parent)})
    laptop.git(shop.cwd, "worktree", "add", "../tree")
    chat = laptop.open(shop.cwd)
    for path in (tmp_path / "scratch.txt", chat.memory / "a.md", "src/new.py", laptop.folder / "tree" / "a.py"):
        assert chat.touch(path) == ""
    assert not (await firm.catalog.read(lambda tx: tx.need(Run, chat.run))).roamed
    assert kiosk.space in chat.touch(kiosk.cwd / "a.py", "Edit")
    assert declared["space"] in chat.touch(site / "css" / "a.css")
    chat.cwd = laptop.folder / "tree"
    assert chat.fire("CwdChanged", old_cwd=shop.cwd, new_cwd=chat.cwd) == {}
    assert chat.fire("PostToolUse", tool_name="Bash", tool_input={}, agent_id="a1") == {}
    assert shop.space in chat.hear("UserPromptSubmit", prompt="And now?")
    assert (await firm.catalog.read(lambda tx: tx.need(Run, chat.run))).space == shop.space
    assert chat.run in chat.hear("SessionStart", source="compact")


async def test_where_a_client_demands_the_answer_first_files_cannot_be_changed(firm, front, laptop, tmp_path):
    await firm.do(app_rules.change, app_rules.Rules(ask_first=["Northwind"]))
    chat = laptop.open(laptop.repository("shop", SHOP))

    def decision(path):
        return chat.fire("PreToolUse", tool_name="Write", tool_input={"file_path": path}).get("permissionDecision")

    assert "answer first" in chat.fire("UserPromptSubmit", prompt="Just do it.")["additionalContext"]
    assert (decision(chat.cwd / "a.py"), decision(tmp_path / "scratch.txt")) == ("deny", None)
    chat.write_memory("port.md", PORT)
    chat.end()
    assert await kept(firm) == {}
    await App(front, laptop.token).call("space_answer", space=chat.space, answer="private")
    chat.hear("PostToolUse", tool_name="mcp__journeyman__space_answer", tool_input={})
    assert (decision(chat.cwd / "a.py"), chat.fire("UserPromptSubmit", prompt="Now?")) == (None, {})
    chat.end()
    assert await kept(firm) == {PORT: chat.space}


async def test_posts_wait_in_order_while_the_server_is_away(firm, laptop, shop):
    fresh = laptop.repository("fresh", "git@git.acme.example:acme/fresh.git")
    with away(laptop):
        assert laptop.open(laptop.clone(shop.cwd, "copy", SHOP)).space is not None  # by the manifest
        chat = laptop.open(fresh)
        file = chat.write_memory("port.md", PORT)
        chat.end("SessionEnd")
        with ThreadPoolExecutor(6) as threads:
            list(threads.map(lambda _: Chat(laptop, shop.cwd).fire("SessionStart"), range(6)))
        assert "9 posts wait" in laptop.run("helper", "send", expect=75)["message"]
        assert (chat.space, file.read_text(), await kept(firm)) == (None, PORT, {})
    status = laptop.run("helper", "send")
    assert (status["queued"], status["set_aside"], status["waiting_because"]) == (0, 0, None)
    assert len(await firm.records(Run)) == 9
    later = laptop.open(fresh)
    assert "fresh is not linked" in later.told
    later.end()
    assert f"journeyman-space: {later.space}" in file.read_text()
    assert [each.text for each in await firm.do(pool.listing, False, by="bo")] == [PORT]


async def test_a_refused_post_is_set_aside_and_an_ended_token_loses_nothing(firm, laptop, shop):
    shop.write_memory("a.md", "x" * 40_001)
    shop.write_memory("b.md", PORT)
    shop.end()
    assert (laptop.run("helper", "status")["set_aside"], list(await kept(firm))) == (1, [PORT])
    assert laptop.run("helper", "send", "--again")["set_aside"] == 1
    assert laptop.log().count("set aside (bad-input)") == 2
    await firm.do(agents.remove, (await firm.do(agents.listing, by="bo"))[0].id, by="bo")
    shop.write_memory("c.md", "Labels print at 300 dpi.")
    shop.end()
    assert "token is refused" in laptop.run("helper", "status")["waiting_because"]
    laptop.install().settle()
    assert len(await kept(firm)) == 2


async def test_a_full_queue_takes_no_more_and_what_it_left_comes_later(firm, laptop, shop):
    copy = laptop.helper / "hook" / "posts.py"
    copy.write_text(copy.read_text().replace("MOST_BYTES = 1000,", "MOST_BYTES = 2,"))
    with away(laptop):
        chats = [laptop.open(shop.cwd) for _ in range(3)]
        chats[-1].write_memory("port.md", PORT)
        chats[-1].end()
        assert laptop.run("helper", "status")["queued"] == 2
    assert "The queue is full" in laptop.log()
    laptop.settle()
    chats[-1].end()
    assert await kept(firm) == {PORT: shop.space}


async def test_memory_files_are_tagged_and_copied_and_personal_ones_stay_so(firm, laptop, shop):
    tag = f"journeyman-space: {shop.space}"
    files = {
        "port.md": (f"\ufeff---\r\nname: Port\r\ntype: project\r\n%s---\r\n{PORT}", f"{tag}\r\n"),
        "labels.md": ("%sLabels print at 300 dpi.\n", f"---\n{tag}\n---\n"),
        "style.md": ("---\nmetadata:\n  type: feedback\n%s---\nNo emoji in replies.\n", "journeyman-space: personal\n"),
        "train.md": ("---\njourneyman-space: sp_ops\n%s---\nTrains run late.\n", ""),
        "MEMORY.md": ("%s# Memory\n- [Style](style.md) — no emoji\n- Builds take nine minutes.\n", ""),
    }
    for name, (text, _) in files.items():
        (shop.memory / name).write_bytes((text % "").encode())
    (shop.memory / "port.md").chmod(0o640)
    shop.end()
    for name, (text, added) in files.items():
        assert (shop.memory / name).read_bytes() == (text % added).encode()
    assert (shop.memory / "port.md").stat().st_mode & 0o777 == 0o640
    found = await kept(firm)
    assert [each.text for each in await firm.do(pool.listing, True, by="bo")] == ["No emoji in replies."]
    assert {text: space for text, space in found.items() if "No emoji" not in text} == {
        PORT: shop.space,
        "Labels print at 300 dpi.": shop.space,
        "Builds take nine minutes.": shop.space,
        "Trains run late.": "sp_ops",
    }
    with away(laptop):
        shop.end()
        assert laptop.run("helper", "status")["queued"] == 0
    shop.write_memory("labels.md", "\n".join(f"- Shelf {number} holds the large boxes." for number in range(200)))
    shop.end("PreCompact")
    assert len(await kept(firm)) == len(found) + 200
    assert tag in (shop.memory / "labels.md").read_text()


async def test_a_memory_file_keeps_the_space_and_the_wall_of_the_run_that_wrote_it(firm, front, laptop, shop):
    await firm.do(
        tenants.register, tenants.TenantRegistration(platform="git", key="git.northwind.example", client="Northwind")
    )
    harbour, other = await linked(front, laptop, "harbour", HARBOUR, "Harbour"), laptop.open(shop.cwd)
    shop.touch(harbour.cwd / "crane.py")
    shop.write_memory("crane.md", "Cranes lift forty tons.")
    shop.touch(shop.cwd / "a.py")
    dock = shop.write_memory("dock.md", "The dock opens with NORTH1.")
    other.end()
    other.write_memory("dock.md", f"{dock.read_text()}\n\n{PORT}")
    other.end()
    found = await kept(firm)
    assert (found["Cranes lift forty tons."], found[PORT]) == (harbour.space, other.space)
    assert [each.text for each in await firm.do(pool.listing, False, by="bo")] == ["The dock opens with NORTH1."]
    assert not [each for each in await firm.records(Source, space=other.space) if "NORTH1" in each.body]


async def test_a_transcript_leaves_only_where_the_org_keeps_them_and_only_once(firm, laptop, shop):
    def say(chat, text):
        parts = [{"type": "text", "text": text}, {"type": "tool_result", "content": "the whole file"}]
        with chat.transcript.open("a") as file:
            print(
                json.dumps({"type": "user", "message": {"content": parts}}), '{"type": "summary"}', sep="\n", file=file
            )

    say(shop, "Unkept.")
    with away(laptop):
        shop.end("SessionEnd")
        assert laptop.run("helper", "status")["queued"] == 0
    await firm.do(app_rules.change, app_rules.Rules(transcripts=True))
    chat = laptop.open(shop.cwd)
    for text, event in (("One.", "Stop"), ("Two.", "PreCompact"), ("Three.", "SessionEnd")):
        say(chat, text)
        chat.end(event)
    await firm.do(app_rules.change, app_rules.Rules())
    say(chat, "Too late.")
    chat.end("SessionEnd")
    copies = [each.body.split() for each in await firm.records(Source) if each.subject == "Transcript"]
    assert sorted(copies) == [["user:", "One.", "user:", "Two."], ["user:", "Three."]]
    assert "no longer keeps transcripts" in laptop.log()


async def test_a_fault_is_logged_and_never_stops_the_app(machine_of):
    machine = (await machine_of("bo")).install()
    chat = machine.open(machine.folder)
    machine.settle()
    (machine.helper / "state" / "manifest.json").write_text("{")
    assert chat.run in chat.hear("SessionStart")
    command = Installed(machine.helper).command("event")
    done = subprocess.run(command, input=b"not JSON", capture_output=True, env=machine.env)
    assert (done.returncode, done.stdout, done.stderr) == (0, b"", b"")
    assert all(words in machine.log() for words in ("manifest.json is damaged", "JSONDecodeError"))


async def test_installing_keeps_the_settings_and_repeats_and_undoes_cleanly(firm, machine_of):
    machine = await machine_of("bo")
    theirs = {"model": "größer", "hooks": {"Stop": [{"hooks": [{"type": "command", "command": "true"}]}], "Setup": []}}
    original = ("\ufeff" + json.dumps(theirs, indent="\t", ensure_ascii=False) + "\n").replace("\n", "\r\n").encode()
    (real := machine.folder / "dotfiles.json").write_bytes(original)
    real.chmod(0o644)
    machine.settings.parent.mkdir()
    machine.settings.symlink_to(real)
    assert "mcp --helper" in machine.run("helper", "install")["add_mcp_server"]
    assert json.loads(real.read_bytes())["hooks"]["Stop"][0] == theirs["hooks"]["Stop"][0]
    assert machine.token.encode() not in real.read_bytes()
    assert sorted(path.name for path in machine.helper.iterdir()) == ["config.json", "hook"]
    files = [real, machine.helper / "config.json", *(machine.helper / "hook" / path.name for path in HOOK.glob("*.py"))]
    assert [path.stat().st_mode & 0o777 for path in files] == [0o644, *[0o600] * (len(files) - 1)]
    before = [path.stat().st_mtime_ns for path in files]
    assert machine.run("helper", "install")["installed"]
    assert [path.stat().st_mtime_ns for path in files] == before
    assert [each.app for each in await firm.do(agents.listing)] == ["Claude Code"]
    machine.run("helper", "uninstall")
    assert (real.read_bytes(), machine.settings.is_symlink(), machine.helper.exists()) == (original, True, False)
    assert (await firm.do(agents.listing), machine.run("helper", "status")["installed"]) == ([], False)


async def test_installing_again_replaces_the_whole_of_another_versions_hook(laptop):
    for leftover in ("hook/retired.py", "hook.new/half_copied.py"):
        (laptop.helper / leftover).parent.mkdir(exist_ok=True)
        (laptop.helper / leftover).write_text("")
    assert not laptop.run("helper", "status")["up_to_date"]
    assert laptop.run("helper", "install")["up_to_date"]
    assert {path.name for path in laptop.helper.rglob("*.py")} == {path.name for path in HOOK.glob("*.py")}


async def test_settings_that_cannot_be_read_are_refused_untouched(firm, machine_of):
    machine = await machine_of("bo")
    machine.settings.parent.mkdir()
    for content in (b'{"a": 1,}', b"[]", b'{"hooks": []}', b'{"hooks": {"Stop": {}}}', b"\xff"):
        machine.settings.write_bytes(content)
        assert machine.run("helper", "install", expect=3)["rule"] == "bad-settings"
        assert machine.settings.read_bytes() == content
    assert (machine.helper.exists(), await firm.do(agents.listing)) == (False, [])


async def test_unsent_posts_never_go_out_as_another_person(front, laptop, bo):
    with away(laptop):
        laptop.open(laptop.folder)
    assert laptop.run("helper", "uninstall")["unsent_kept"] == 1
    laptop.sign_in["JOURNEYMAN_TOKEN"] = await front.token("cy")
    assert laptop.run("helper", "install", expect=3)["rule"] == "unsent-posts"
    laptop.run("helper", "uninstall", "--discard")
    (laptop.folder / "token").write_text(f"{bo.token}\n")
    assert laptop.install("--token-file", laptop.folder / "token").token == bo.token


async def test_the_bridge_keeps_the_three_answers_apart_and_outlasts_an_outage(laptop):
    async with laptop.bridge("--helper") as bridge:

        async def call(tool, **arguments):
            result = await bridge.call_tool(tool, arguments)
            assert result.is_error == (result.structured_content["outcome"] in ("refused", "unavailable"))
            return result.structured_content

        tools = (await bridge.list_tools()).tools
        session = (await call("session_start", agent="Editor"))["session"]
        with away(laptop):
            assert (await call("recall", session=session, query="train"))["outcome"] == "unavailable"
            assert (await bridge.list_tools(cache_mode="bypass")).tools == tools
        assert "47B" in str(await call("recall", session=session, query="train"))
        assert (await call("recall", session=session, query="zeppelin"))["outcome"] == "empty"
        assert (await call("session_start", agent="Editor", path="/srv/x"))["rule"] == "unknown-folder"
        laptop.configure(token="wrong")
        assert (await call("recall", session=session, query="train"))["rule"] == "credential"


def test_the_bridge_loads_none_of_the_server_and_the_command_line_not_the_bridge():
    code = "import sys, journeyman.ops.cli.main; assert 'mcp' not in sys.modules; import journeyman.ops.mcp.bridge;"
    loaded = subprocess.check_output([sys.executable, "-c", f"{code} print(*sys.modules)"], text=True).split()
    servers = ("journeyman.graph", "journeyman.org", "journeyman.memory", "journeyman.ops.api", "ray", "fastapi")
    assert [name for name in loaded if name.startswith(servers)] == []


@pytest.mark.parametrize(("source", "copied_at_once"), [("fork", True), ("fork", False), ("resume", True)])
async def test_a_forked_session_inherits_the_client_wall(firm, front, laptop, shop, source, copied_at_once):
    harbour = await linked(front, laptop, "harbour", HARBOUR, "Harbour")
    shop.touch(harbour.cwd / "a.py"), shop.touch(shop.cwd / "a.py")
    fork, copied = Chat(laptop, shop.cwd), json.dumps({"type": "attachment", "content": shop.heard})
    if copied_at_once:
        fork.transcript.write_text(copied)
    fork.hear("SessionStart", source=source)
    fork.transcript.write_text(copied)
    fork.touch(shop.cwd / "a.py")
    fork.write_memory("port.md", PORT)
    fork.end()
    clients = {run.id: run.clients for run in await firm.records(Run)}
    assert fork.run != shop.run and clients[fork.run] == clients[shop.run] != ()
    assert (await kept(firm))[PORT] != shop.space
