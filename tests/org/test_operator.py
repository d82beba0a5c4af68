"""The operator makes accounts and orgs, and gets into none."""

from harness.office import at
from harness.server import Server
from journeyman.graph.records.audit import AuditEntry
from journeyman.org.auth import credentials

GLOBEX = {"account": "Holding", "name": "Globex", "domain": "globex.example", "admin": "gil@globex.example"}


async def test_an_operator_makes_orgs_on_a_running_server(front):
    operator = await front.operator()
    assert await front.rule(operator, "POST", "/orgs", GLOBEX) == "unknown-account"
    await front.ok(operator, "POST", "/accounts", {"name": "Holding"})
    for name in ("Globex", "Initech"):
        made = await front.ok(operator, "POST", "/orgs", GLOBEX | {"name": name})
        token = (await front.ok(made["invitation"], "POST", "/sign-in/invitation"))["token"]
        assert (await front.ok(token, "GET", "/status"))["org"] == name
    assert (await front.ok(operator, "GET", "/accounts"))["accounts"][0]["orgs"] == ["globex", "initech"]
    assert await front.rule(operator, "POST", "/orgs", GLOBEX) == "org-exists"
    assert await front.rule(operator, "POST", "/orgs", GLOBEX | {"name": "Try", "trial": True}) == "bad-input"
    assert await front.rule(await front.token("ada"), "GET", "/orgs") == "credential"


def test_the_servers_home_gets_a_locked_out_admin_back_in(tmp_path, store):
    server = Server(tmp_path, store=tmp_path / "catalog.db").init()
    first = (server.home / "operator.token").read_text()
    invitation = credentials.Bearer(server.run("org", "recover", "acme")["invitation"])
    store.transact("acme", lambda tx: credentials.identify_only("invitation", tx, invitation), write=False)
    entries = store.transact("acme", lambda tx: tx.find(AuditEntry), write=False)
    assert ("operator", "person.invite") in [(entry.actor, entry.act) for entry in entries]
    assert server.run("org", "recover", "acme", "--admin", at("bo"), expect=3)["rule"] == "unknown-person"
    assert server.run("org", "recover", "nowhere", expect=3)["rule"] == "unknown-org"
    server.run("operator", "renew")
    assert (server.home / "operator.token").read_text() != first


def test_a_store_has_one_trial_at_most(tmp_path):
    Server(tmp_path / "one", store=tmp_path / "shared.db").init("--trial")
    second = Server(tmp_path / "two", store=tmp_path / "shared.db")
    words = ["init", "--org", "Other", "--domain", "other.example", "--admin", "o@other.example", "--trial"]
    assert second.run(*words, expect=3)["rule"] == "one-trial"
