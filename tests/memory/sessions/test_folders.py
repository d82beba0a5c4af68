"""Which space a folder or repository is."""

import json
import re

import pytest

from harness.office import Office, at, refused
from journeyman.graph.records.sessions import FolderGroup
from journeyman.memory.sessions import app_rules, linking
from journeyman.memory.sessions.paths import plain_path
from journeyman.org import places
from journeyman.org.spaces import signs, spaces, tenants
from journeyman.org.spaces.git_remotes import plain_remote
from journeyman.org.workers import agents
from tests.memory.sessions.conftest import SHOP, App

GROUP = {"kind": "group", "path": "/srv/store/", "subprojects": ["backend", "/srv/store/site"]}
HARBOUR = {"path": "/w/harbour", "remote": "https://git.northwind.example/nw/harbour", "first_commit": "b" * 40}


async def test_an_unknown_folder_is_refused_with_what_to_do(bo):
    refusal = await bo.start("/srv/store/backend")
    assert refusal["rule"] == "unknown-folder"
    assert all(words in refusal["instead"] for words in (".git", "group of projects", "declare"))


async def test_the_closest_declared_ancestor_decides(bo, cy):
    backend = (await bo.start("/srv/store/backend", declare=GROUP))["space"]
    assert (await bo.start("/srv/store/site/../backend/src//db/"))["space"] == backend
    assert len({backend, *[(await bo.start(f"/srv/store/{each}"))["space"] for each in ("site", "new", "")]}) == 4
    inner = {"kind": "project", "path": "/srv/store/backend/tools"}
    tools = (await bo.start("/srv/store/backend/tools/x", declare=inner))["space"]
    assert (await bo.start("/srv/store/backend/tools/y"))["space"] == tools != backend
    for app, path in ((bo, "/srv/storefront"), (bo, "/srv/store/.."), (cy, "/srv/store/backend")):
        assert (await app.start(path))["rule"] == "unknown-folder"


async def test_a_single_project_is_its_own_group_and_keeps_its_space_when_declared_again(firm, bo):
    backend = (await bo.start("/srv/store/backend", declare=GROUP))["space"]
    assert (await bo.start(declare={"kind": "project", "path": "/srv/store/backend"}))["space"] == backend
    assert [each.projects for each in await firm.records(FolderGroup) if each.single] == [{"": backend}]


async def test_folders_that_would_share_a_name_stay_apart(bo):
    await bo.start("/srv/store", declare=GROUP)
    started = [await bo.start(f"/srv/store/{name}") for name in ("New Tool", "new-tool", "New Tool", "Größe")]
    assert [each["where"].split()[1] for each in started] == ["new_tool", "new_tool_2", "new_tool", "größe"]


@pytest.mark.parametrize(
    ("given", "plain"),
    [
        ("C:\\Code\\Shop\\", "c:/code/shop"),
        ("c:/code/x/../SHOP", "c:/code/shop"),
        ("\\\\?\\C:\\Code", "c:/code"),
        ("\\\\files\\Share\\shop", "//files/share/shop"),
        ("/srv/./Shop//", "/srv/Shop"),
        ("/../srv", "/srv"),
    ],
)
def test_a_path_has_one_spelling(given, plain):
    assert plain_path(given) == plain == plain_path(plain)


@pytest.mark.parametrize(
    "arguments",
    [
        {"path": "store/backend"},
        {"path": "~/store"},
        {"path": "C:store"},
        {"path": "/srv/other", "declare": GROUP},
        {"path": "/srv", "declare": {"kind": "group", "path": "/"}},
        {"path": "/srv/store", "declare": GROUP | {"subprojects": ["../other"]}},
        {"path": "/srv/store", "space": "Ops"},
        {"person": at("cy")},
    ],
)
async def test_a_bad_start_is_refused_and_stores_nothing(firm, bo, arguments):
    assert (await bo.start(**arguments))["rule"] == "bad-input"
    assert not await firm.records(FolderGroup)


@pytest.mark.parametrize(
    "remote",
    [
        "git@github.com:Acme/Shop.git",
        "https://bo:pa@ss@github.com/acme/shop/",
        "ssh://git@ssh.github.com:443/acme/shop.git",
        "https://github.com/acme/shop.git?access_token=abc",
        "github.com/acme/shop",
    ],
)
def test_a_remote_has_one_spelling(remote):
    assert plain_remote(remote) == "github.com/acme/shop"


async def test_a_declared_folder_is_its_persons_own_until_it_is_linked(firm, bo, cy):
    space = (await bo.start("/srv/store/backend", declare=GROUP))["space"]
    [item] = await bo.remember("The staging database listens on port 54917.")
    await cy.start()
    assert not item["shared"]
    assert await cy.recall("staging database") == ""
    assert space not in [each.id for each in await firm.do(spaces.listing)]
    assert (await bo.call("space_answer", space=space, answer="link", to="Ops"))["shared"] == 1
    assert "54917" in await cy.recall("staging database")
    address = (await cy.call("open_item", id=item["id"]))["address"]
    assert (address["owner"], address["link_version"]) == ("Bo Tester", 0)


async def test_an_unknown_repository_is_asked_about_once_on_any_machine(bo, app_of):
    first = await bo.open()
    assert "link it" in first["ask"]
    elsewhere = await (await app_of("bo")).open(path="D:\\shop", remote="https://git.acme.example/acme/shop")
    assert (elsewhere["space"], elsewhere["ask"]) == (first["space"], None)
    assert (await bo.start("D:/Shop/src"))["space"] == first["space"]


async def test_notes_wait_for_a_link_unless_the_repository_is_kept_private(firm, bo, cy, di):
    for app, answer, text in ((bo, "later", "Labels print at 300 dpi."), (di, "private", "Labels jam on Mondays.")):
        space = (await app.open())["space"]
        assert (await app.remember(text))[0]["lane"] == "pool"
        await app.call("space_answer", space=space, answer=answer)
    linked = await cy.link("Ops")
    await firm.extract()
    assert await cy.recall("labels") == "Labels print at 300 dpi."
    assert (await bo.remember("Labels are blue."))[0]["spaces"][0]["id"] == linked
    assert (await di.open())["space"] != linked
    assert not (await di.remember("Labels fade."))[0]["shared"]


@pytest.mark.parametrize("own_history", [False, True])
async def test_notes_in_a_repository_made_from_a_template_stay_out_of_the_templates_space(firm, bo, cy, own_history):
    await firm.do(tenants.register, tenants.TenantRegistration(platform="git", key="git.acme.example"))
    template = await bo.link("Ops")
    carried = {"marker": template, "first_commit": "c" * 40} if own_history else {}
    made = await cy.open(remote="git@git.acme.example:acme/payroll.git", **carried)
    assert made["space"] != template and made["ask"]
    await cy.remember("The payroll run listens on port 54917.")
    assert "54917" not in await bo.recall("payroll port")
    assert (await cy.open(remote="git@git.acme.example:retail/shop.git"))["space"] == template


async def test_a_renamed_or_forked_repository_is_asked_about_with_its_original_as_a_suggestion(bo, cy):
    space = await bo.link("Ops")
    assert space in (await cy.open(remote="git@git.acme.example:acme/store.git"))["ask"]
    fork = await cy.open(remote="git@git.acme.example:cy/shop.git", marker=space)
    assert fork["space"] != space
    assert space in fork["ask"]
    assert (await cy.open(path="/tmp/copy", remote=None, marker=space))["space"] != space
    assert (await cy.call("space_answer", space=fork["space"], answer="link", to=space))["space"]["id"] == space
    assert (await cy.open(remote="git@git.acme.example:cy/shop.git"))["space"] == space
    assert (await bo.open(remote="git@git.acme.example:cy/shop.git"))["space"] != space


async def test_a_first_commit_never_carries_a_space_to_another_side(firm, bo, di):
    await firm.do(
        tenants.register, tenants.TenantRegistration(platform="git", key="git.northwind.example", client="Northwind")
    )
    shop, harbour = await bo.link("Ops"), await bo.link("Harbour", HARBOUR)
    made_from_shop = await di.open(remote="git.northwind.example/nw/kiosk")
    assert made_from_shop["space"] != shop
    assert (await di.call("space_answer", space=made_from_shop["space"], answer="link", to="Ops"))[
        "rule"
    ] == "other-side"
    assert (await di.open(HARBOUR, remote="git.acme.example/acme/copy", marker=harbour))["space"] != harbour
    assert (await di.open(HARBOUR, remote="git.northwind.example/moved/harbour"))["space"] == harbour


async def test_a_walled_repository_is_an_unknown_one(bo, cy):
    harbour = await bo.link("Harbour", HARBOUR)
    brief = await cy.open(HARBOUR, marker=harbour)
    assert brief["ask"]
    assert harbour not in str(brief)
    assert "Northwind" not in str(brief)
    for name in (harbour, "sp_harbour", "Northwind", "nothing"):
        assert (await cy.start(space=name))["rule"] == "unknown-space"


async def test_a_clients_policy_can_demand_the_answer_first(firm, bo, cy):
    await firm.do(app_rules.change, app_rules.Rules(ask_first=["Northwind"]))
    brief = await bo.open()
    assert brief["must_answer"]
    assert not (await cy.open())["must_answer"]
    assert (await bo.call("recall", query="train"))["rule"] == "answer-first"
    assert (await bo.call("space_answer", space=brief["space"], answer="later"))["rule"] == "answer-first"
    await bo.call("space_answer", space=brief["space"], answer="private")
    assert "47B" in await bo.recall("train")


async def test_a_chat_app_starts_by_a_project_a_space_or_a_sign(firm, bo):
    await firm.do(linking.sign, "ops", signs.SignView(kind="chat-project", value="Release Desk"), known=True, by="di")
    assert {(await bo.start(space=name))["space"] for name in ("sp_ops", "release desk")} == {"sp_ops"}
    assert "/Northwind/Harbour" in (await bo.start(space="Harbour"))["where"]
    with refused("not-yours"):
        await firm.do(linking.sign, "ops", signs.SignView(kind="jira", value="OPS"), known=True, by="bo")


async def test_the_manifest_is_walled_and_its_changes_arrive_alone(firm, front, bo, cy):
    shop = await bo.link("Ops")
    whole = await front.ok(cy.token, "POST", "/manifest")
    assert {each["id"] for each in whole["spaces"]} == {shop, "sp_ops", "sp_summit"}
    assert [each["signs"] for each in whole["spaces"] if each["id"] == shop] == [
        {"remote": ["git.acme.example/acme/shop"], "first-commit": [SHOP["first_commit"]]}
    ]
    assert (await front.ok(cy.token, "POST", "/manifest", since=whole["edition"]))["spaces"] == []
    await cy.start()
    await firm.do(places.remove_member, "Summit", at("cy"))
    await firm.do(linking.sign, "ops", signs.SignView(kind="jira", value="ops"), known=True)
    update = await front.ok(cy.token, "POST", "/manifest", since=whole["edition"])
    assert ([each["id"] for each in update["spaces"]], update["removed"]) == (["sp_ops"], ["sp_summit"])
    assert len((await cy.call("remember", text="Trains are late."))["manifest_changes"]) == 2
    assert (await cy.call("remember", text="Trains are long."))["manifest_changes"] == []


async def test_a_real_orgs_manifest_goes_only_to_allowed_apps(store, tmp_path, front):
    real = await Office(store, tmp_path / "real").open(trial=False)
    await real.do(app_rules.change, app_rules.Rules(allowed=["editor"]))
    for name, gets_it in (("Editor", True), ("Toy", False)):
        app = App(front, (await real.do(agents.attach, agents.Attachment(app=name))).token)
        assert ("manifest" in await app.start()) == gets_it
        assert (await app.call("manifest_read")).get("rule") == (None if gets_it else "app-not-allowed")
    real.indexes.close()


async def test_a_start_stays_small_however_much_is_known(firm, bo):
    for number in range(25):
        await bo.link("Ops", remote=f"git.acme.example/acme/service-number-{number}", first_commit=f"{number:040}")
    await bo.remember("\n".join(f"- Shelf {n} holds the {'very ' * n}large boxes." for n in range(40)))
    await bo.remember("\n".join(f"- I prefer {'really ' * n}short answers." for n in range(40)))
    await firm.extract()
    await firm.memory.do_upkeep()
    brief = await bo.start(SHOP["path"])
    assert all(brief[part] for part in ("person", "place", "manifest"))
    assert len(re.findall(r"[A-Za-z]{1,6}|\d{1,2}|\S", json.dumps(brief))) < 640
