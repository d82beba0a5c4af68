import json

import pytest

from harness.office import at, refused, worker_spec
from journeyman.graph.records.audit import AuditEntry
from journeyman.graph.records.credentials import Credential
from journeyman.ops.client.org_files import read_org_file
from journeyman.ops.client.text_files import settings_of
from journeyman.ops.server.home import Home
from journeyman.org import places
from journeyman.org.auth import credentials
from journeyman.org.auth.credentials import Bearer
from journeyman.org.auth.session import Session
from journeyman.org.workers import spawning
from journeyman.outcomes import Refused

ORG_FILE = """people:
  - {email: zoe@acme.example, name: Zoë No, mobile: 0123}
teams:
  - {name: Ops, leads: [zoe@acme.example], members: []}
"""


async def test_applying_a_file_again_changes_nothing(office):
    listed = {
        "people": ["bo"],
        "teams": [{"name": "Ops", "members": [at("bo")]}],
        "projects": [{"name": "X", "teams": ["ops"]}],
    }
    assert len((await office.apply(**listed)).changes) == 5
    before = await office.records(AuditEntry)
    assert (await office.apply(**listed)).changes == []
    assert await office.records(AuditEntry) == before


@pytest.mark.parametrize(
    ("listed", "rule"),
    [
        ({"teams": [{"name": "New", "members": [at("nobody")]}]}, "unknown-person"),
        ({"projects": [{"name": "New", "client": "Nobody"}]}, "unknown-place"),
        ({"projects": [{"name": "Ops"}]}, "name-taken"),
        ({"projects": [{"name": "Harbour", "client": "Contoso"}]}, "client-wall"),
        ({"clients": [{"name": "New", "domains": ["contoso.example"]}]}, "domain-taken"),
        ({"clients": [{"name": "New", "domains": ["acme.example"]}]}, "domain-taken"),
        ({"groups": [{"email": at("wren"), "members": []}]}, "address-taken"),
    ],
)
async def test_a_bad_file_is_refused_whole(firm, listed, rule):
    with refused(rule):
        await firm.apply(["newcomer"], **listed)
    with refused("unknown-person"):
        await firm.session("newcomer").caller()


async def test_an_alias_is_the_same_person(firm):
    await firm.apply([{"email": at("bo"), "aliases": ["Bo.Lind@acme.example"]}])
    await firm.exchange("bo.lind", "What is the door code for the loading dock?")
    assert "NORTH1" in firm.told("bo.lind")


async def test_leads_and_admins_change_members_and_nobody_else(firm):
    with refused("not-yours"):
        await firm.do(places.add_member, "Ops", at("mia"), "member", by="bo")
    with refused("admins-only"):
        await firm.apply(["eve"], by="di")
    assert at("mia") in [
        each.email for each in (await firm.do(places.add_member, "Ops", at("mia"), "viewer", by="di")).members
    ]


async def test_removing_someone_who_would_stay_through_a_team_says_so(firm):
    await firm.apply(projects=[{"name": "Tools", "teams": ["Ops"]}])
    with refused("inherited"):
        await firm.do(places.remove_member, "Tools", at("bo"))


async def test_a_token_acts_as_its_person_but_is_no_sign_in(firm):
    token = await firm.do(credentials.issue_for_scripts, 1)
    script = Session(firm.store, Bearer(token))
    assert (await script.caller()).admin
    assert token.rpartition(".")[2] not in str(await firm.records(Credential))
    with refused("in-person"):
        await script.write(spawning.spawn, worker_spec("rogue", "Ops"))
    with refused("trial-only"):
        await Session(firm.store, Bearer(token, at("bo"))).caller()
    await firm.do(credentials.revoke, Bearer(token).part("id"))
    with refused("credential"):
        await script.caller()


async def test_a_wrong_secret_or_another_orgs_name_opens_nothing(firm):
    _, org, id, secret = firm.token.split(".")
    for token in (f"jm.{org}.{id}.{'0' * 48}", f"jm.other.{id}.{secret}", f"jm._server.{id}.{secret}", "", "jm"):
        with refused("credential"):
            await Session(firm.store, Bearer(token)).caller()


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_an_org_file_reads_the_same_however_it_is_saved(tmp_path, encoding):
    file = tmp_path / "org.yaml"
    file.write_bytes(ORG_FILE.replace("\n", "\r\n").replace("email: zoe", "Email: ZOE").encode(encoding))
    roster = read_org_file(file)
    assert (roster.people[0].email, roster.people[0].name, roster.people[0].mobile) == (at("zoe"), "Zoë No", "0123")
    file.write_bytes(json.dumps(roster.model_dump(), indent="\t", ensure_ascii=False).encode(encoding))
    assert read_org_file(file) == roster


@pytest.mark.parametrize(
    ("text", "says"),
    [
        ("people:\n  - {email: a@b.example\nteams: []", "line 3"),
        (ORG_FILE + "people: []", "line 5 is not valid YAML or JSON: the key 'people' is repeated"),
        ("people: [{email: nobody}]\nteam: []", "people #1 email: 'nobody' is not an e-mail address"),
        ("people: [{email: nobody}]\nteam: []", "team: there is no such field"),
        ("", "lists nothing"),
    ],
)
def test_a_bad_org_file_names_the_place_and_the_cause(tmp_path, text, says):
    (tmp_path / "org.yaml").write_text(text)
    with pytest.raises(Refused, match=says):
        read_org_file(tmp_path / "org.yaml")


def test_a_name_reads_the_same_with_its_accents_apart(tmp_path):
    (tmp_path / "org.yaml").write_text(ORG_FILE.replace("ë", "e\u0308"), "utf-8")
    assert read_org_file(tmp_path / "org.yaml").people[0].name == "Zoë No"


def test_variables_beat_the_settings_file_and_a_misspelt_setting_is_named(tmp_path, monkeypatch):
    home = Home(tmp_path)
    home.settings.write_text("port = 1\nSENDER_RATE = 40", "utf-8-sig")
    monkeypatch.setenv("JOURNEYMAN_PORT", "2")
    found = settings_of(home)
    assert (found.port, found.sender_rate, found.store) == (2, 40, str(tmp_path / "catalog.db"))
    home.settings.write_text("prot = 1")
    with pytest.raises(Refused, match="prot: there is no such field"):
        settings_of(home)
