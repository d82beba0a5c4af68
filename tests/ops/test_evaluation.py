"""`journeyman model eval`, on a few of a company's requests."""

import json
import time
from datetime import timedelta
from decimal import Decimal

import pytest
from typer.testing import CliRunner

from harness.services.chat import use
from journeyman import destinations
from journeyman.ops.cli.main import app
from journeyman.ops.evaluation import comparing, local_org
from journeyman.ops.evaluation.company import COMPANIES, Company
from journeyman.org.auth import credentials

PEOPLE = [{"email": f"{name}@acme.example", "name": name.title()} for name in ("bo", "di")]
MAIL = {"from": "di@acme.example", "days_ago": 9, "subject": "Rent", "text": "The rent for the yard is 900 euros."}
KNOWN = {"kind": "fact", "subject": "Yard", "text": "What is the rent for the yard?", "any": [["900"]]}
UNKNOWN = {"kind": "unknown", "subject": "Yard", "text": "How long is the lease on the yard?"}


@pytest.fixture
def evaluate(tmp_path, scripted, models, monkeypatch):
    monkeypatch.setenv("JOURNEYMAN_HOME", str(tmp_path / "home"))
    monkeypatch.setenv("JOURNEYMAN_CHAT_MODEL", scripted.settings(local=False, input_price=1).model_dump_json())
    monkeypatch.setattr(comparing, "COMPANIES", tmp_path)
    monkeypatch.setattr(comparing, "Models", lambda *_, **__: models)
    monkeypatch.setattr(destinations, "_allowed", destinations._allowed)

    def run(requests, *words):
        company = {"team": "Ops", "people": PEOPLE, "archive": [MAIL], "requests": requests}
        (tmp_path / "company.json").write_text(json.dumps(company))
        return CliRunner().invoke(app, ["model", "eval", *words])

    return run


def test_it_shows_that_a_model_which_answers_everything_is_worse_than_none(evaluate, scripted, tmp_path):
    scripted.follow(use("reply", text="The rent for the yard is 900 euros. [1]", outcome="answered"))
    built_in, chat = json.loads(evaluate([KNOWN, UNKNOWN], "--json").stdout)["scores"]
    assert [(each["model"], each["right"], each["wrong"]) for each in (built_in, chat)] == [
        ("built-in", 2, 0),
        ("scripted", 1, 1),
    ]
    assert (Decimal(built_in["cost"]), Decimal(chat["cost"])) == (0, Decimal("0.002"))
    assert "wrong more often than the built-in models" in evaluate([UNKNOWN]).stdout
    assert not (tmp_path / "home").exists()


def test_a_model_that_keeps_failing_gets_no_figures(evaluate, scripted):
    scripted.follow(401)
    result = evaluate([KNOWN] * 6)
    assert (result.exit_code, "401" in result.stderr, result.stdout) == (75, True, "")


def test_four_companies_of_fifty_requests_ship_with_the_package():
    assert [len(Company.read(path).requests) for path in COMPANIES.glob("*.json")] == [50] * 4


def test_a_slow_model_may_outlast_a_credential(evaluate, scripted, monkeypatch):
    monkeypatch.setattr(credentials, "ACTOR_LIFETIME", timedelta(seconds=12))
    monkeypatch.setattr(local_org, "RENEW_EVERY", 12 / 5)
    scripted.follow(lambda _: time.sleep(13) or use("reply", text="It is 900 euros. [1]", outcome="answered"))
    assert json.loads(evaluate([KNOWN], "--json").stdout)["scores"][1]["right"] == 1
