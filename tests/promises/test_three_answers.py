"""Refused, unavailable and empty stay apart on every interface. MCP's test is with the sessions."""

import json

import pytest
from typer.testing import CliRunner

from harness.agent_scripts import TRAIN
from harness.office import DOCK, plain
from journeyman.inference.models import Models
from journeyman.memory.retrieval import tags
from journeyman.ops.cli.main import app as cli
from journeyman.ops.server.process import find_models
from journeyman.outcomes import Unavailable
from journeyman.settings import Settings
from tests.ops.console.conftest import visit

__all__ = ["visit"]


def take_down(part, firm, patch):
    def down(*_, **__):
        raise Unavailable("It doesn't answer.")

    patch.setattr(*((firm.store, "transact") if part == "catalog" else (tags, "narrowing")), down)


@pytest.mark.parametrize("part", ["catalog", "index"])
async def test_over_http_and_on_the_command_line(firm, front, monkeypatch, tmp_path, part):
    token = await front.token("bo")

    async def answer(query, index="sources"):
        response = await front.send(token, "POST", "/search", {"query": query, "index": index})
        env = {"JOURNEYMAN_HOME": str(tmp_path / "home"), "JOURNEYMAN_URL": url, "JOURNEYMAN_TOKEN": token}
        done = CliRunner().invoke(cli, ["search", query, "--index", index, "--json"], env=env)
        assert json.loads(done.stdout).items() >= response.json().items()
        return response.json()["outcome"], response.status_code, "Retry-After" in response.headers, done.exit_code

    with front.listening() as url:
        assert await answer("zeppelin") == ("empty", 200, False, 0)
        assert await answer(" ") == ("refused", 400, False, 3)
        take_down(part, firm, monkeypatch)
        assert await answer("zeppelin") == ("unavailable", 503, True, 75)


@pytest.mark.parametrize("part", ["catalog", "index"])
async def test_in_the_console(firm, visit, monkeypatch, part):
    bo = await visit("bo")
    assert "Nothing found" in await bo.open("/search?query=zeppelin")
    assert "Ask an admin" in await bo.open("/audit", 403)
    take_down(part, firm, monkeypatch)
    page = await bo.open("/search?query=zeppelin", 503)
    assert "It doesn't answer" in page and "Nothing found" not in page


async def test_by_mail_an_outage_delays_the_reply_and_is_never_nothing_found(firm, monkeypatch):
    tries = []

    async def down_once(*_):
        monkeypatch.undo()
        tries.append(await firm.send())
        raise Unavailable("It doesn't answer.")

    monkeypatch.setattr(firm.memory, "ask", down_once)
    [reply] = await firm.exchange("bo", TRAIN)
    assert (tries, "47B" in plain(reply)) == ([[]], True)


async def test_without_its_embedder_search_is_by_keyword_and_status_says_why(firm, front, tmp_path):
    model, front.service.keywords_only_because = find_models(Settings(embedder=str(tmp_path / "absent")))
    token = await front.token("bo")
    assert model is None
    firm.models = Models(None)
    await firm.restart()
    front.service.gate = firm.gate.people
    await firm.memory.do_upkeep()
    await firm.extract()
    assert (await firm.ask("bo", DOCK)).unsure
    assert (await front.ok(token, "GET", "/status"))["search"].startswith("by keyword only. There is no folder")
    assert (await front.ok(token, "POST", "/search", {"query": "release train"}))["outcome"] == "found"


def test_every_listener_defaults_to_loopback():
    settings = Settings()
    assert {settings.host, settings.metrics_host, settings.node_address} == {"127.0.0.1"}
