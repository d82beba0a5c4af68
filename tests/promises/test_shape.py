"""What each actor holds, and what no code may do."""

import ast
from pathlib import Path

import pytest

import journeyman
from harness.agent_scripts import thinking
from harness.office import DOCK, Office, at
from journeyman.graph.records.account import Account, Server, Trust
from journeyman.graph.records.spaces import Space
from journeyman.mailbox.accounts import mailboxes
from journeyman.memory.retrieval import tags
from journeyman.memory.sessions import briefing, checkpoints, runs
from journeyman.org import places
from journeyman.org.workers import tools
from journeyman.runtime import wanted_actors
from journeyman.runtime.actor_config import ActorConfig
from journeyman.runtime.secrets import Secrets
from journeyman.settings import ChatModel, Settings

__all__ = ["thinking"]

PACKAGE = Path(journeyman.__file__).parent


@pytest.fixture(scope="module")
def names():
    """For each module, the names that it calls or imports."""

    def used_in(path):
        for node in ast.walk(ast.parse(path.read_text("utf-8"))):
            if isinstance(node, ast.Call) and isinstance(node.func, ast.Name):
                yield node.func.id
            elif isinstance(node, ast.Import | ast.ImportFrom):
                yield from (getattr(node, "module", None), *(each.name for each in node.names))

    return {str(path.relative_to(PACKAGE)): set(used_in(path)) for path in PACKAGE.rglob("*.py")}


def users(names, *wanted):
    return {module for module, used in names.items() if used & set(wanted)}


def test_only_the_memory_actor_writes_the_indexes(names):
    throwaway = "ops/evaluation/local_org.py"  # it opens only its own, in a temporary folder
    assert users(names, "indexes_for", "open_indexes") == {"graph/configured.py", "actors/memory.py", throwaway}
    assert users(names, "index_views_for", "index_views") == {"graph/configured.py", "actors/reader.py"}


def test_no_code_outside_the_graph_names_an_engine(names):
    engines = [f"journeyman.graph.{each.stem}" for each in (PACKAGE / "graph").glob("*_*.py")]
    assert len(engines) > 5
    assert {module.partition("/")[0] for module in users(names, *engines)} == {"graph"}


def test_nothing_runs_code_that_it_is_given(names):
    assert users(names, "eval", "exec", "compile", "pickle", "runpy", "mcp.client.stdio") == set()
    for command in ("npx some-server", "stdio:some-server", "file:///usr/bin/some-server"):
        with pytest.raises(ValueError, match="https"):
            tools.ServerRegistration(server="local", url=command)


async def test_each_actor_gets_its_own_credential_and_only_its_own_secret(store, tmp_path):
    office = await Office(store, tmp_path).open(trial=False)
    await office.apply(teams=[{"name": "Ops"}])
    org, secrets, box = office.catalog.org, Secrets(tmp_path / "secrets"), Server(host="127.0.0.1", port=1)
    for name in ("finch", "robin"):
        worker = await office.spawn(name, "Ops")
        binding = mailboxes.Binding(account=Account(imap=box, smtp=box, login=at(name)), trust=Trust(preset="google"))
        await office.do(mailboxes.bind, name, binding)
        secrets.save(org, binding.mailbox, f"HUSH-{name}")
    model = ChatModel(url="http://127.0.0.1:1", name="some", key="key")
    config = ActorConfig(Settings(store_password="store", chat_model=model), secrets, None, None)
    wanted = [each for each in await office.catalog.read(wanted_actors.wanted) if each.kind != "policy"]
    wanted += [
        wanted_actors.WantedActor("worker", org, worker.id, "robin"),
        wanted_actors.WantedActor("extractor", org, "extractor", "extractor"),
    ]
    given = {actor.label: await office.catalog.write(config.arguments, actor) for actor in wanted}

    assert len({options.token for options, *_ in given.values()}) == len({actor.name for actor in wanted}) == 4
    assert {label: [each for each in rest if "HUSH" in str(each)] for label, (_, *rest) in given.items()} == {
        at("finch"): ["HUSH-finch"],
        at("robin"): ["HUSH-robin"],
        "robin": [],
        "extractor": [],
    }
    assert {label for label, (options, *_) in given.items() if options.chat_models} == {"robin", "extractor"}
    assert not [each for arguments in given.values() for each in arguments if isinstance(each, Settings)]
    for kind in ("policy", "memory", "reader"):
        options, settings, *_ = await office.catalog.write(
            config.arguments, wanted_actors.WantedActor(kind, org, kind, kind)
        )
        assert (options.chat_models, settings.chat_model.name, settings.chat_model.key) == ((), "some", None)


async def test_an_idle_worker_is_not_started_and_calls_no_model(thinking, scripted):
    await (await thinking.worker_loop("wren"))[0].run(0)
    await thinking.on_day(30)
    assert "worker" not in {actor.kind for actor in await thinking.catalog.read(wanted_actors.wanted)}
    assert scripted.prompts == scripted.talks == []


async def test_an_index_that_narrows_nothing_still_leaks_nothing(firm, monkeypatch):
    await firm.note("harbour", "Harbour", "We decided to change the door code for the loading dock to NORTH2.")
    run = (await firm.do(briefing.start, runs.Start(agent="Editor", space="Ops"), by="bo")).session
    await firm.do(checkpoints.remember, run, "I prefer the door code NORTH3.", False, by="bo")
    await firm.extract()
    everything = await firm.catalog.read(lambda tx: [each.id for each in tx.find(Space)])
    monkeypatch.setattr(tags, "_of_reader", lambda *_: everything)
    for index in ("sources", "decisions", "memories"):
        assert "NORTH" in str(await firm.search("bo", DOCK, index=index))
        assert "NORTH" not in str(await firm.search("cy", DOCK, index=index))
    await firm.do(places.remove_member, "Harbour", at("bo"))
    assert (await firm.search("bo", DOCK, index="decisions")).outcome == "empty"
