"""No token widens its holder's reach, and assigning others to a client takes a power that the leads hear of."""

import pytest

from harness.office import at
from journeyman.graph.records.conversations import Outgoing
from journeyman.graph.records.org import Person, Place
from journeyman.memory.erasure import erasing
from journeyman.org import places
from journeyman.org.auth.credentials import Bearer
from journeyman.org.spaces import spaces
from tests.org.routes import everything

ADA = at("ada")
REMOTE = [{"kind": "remote", "value": "git.example/acme/tools"}]
WIDENING = {
    "a client's project": ("/members/add", {"place": "Harbour", "email": ADA}),
    "a client": ("/members/add", {"place": "Northwind", "email": ADA, "role": "viewer"}),
    "a team": ("/members/add", {"place": "Ops", "email": ADA}),
    "by an alias": ("/members/add", {"place": "Ops", "email": at("boss")}),
    "a higher role": ("/members/add", {"place": "Board", "email": ADA, "role": "lead"}),
    "a file": ("/apply", {"projects": [{"name": "Harbour", "viewers": [ADA]}]}),
    "a new project of a client": ("/apply", {"projects": [{"name": "New", "client": "Contoso", "members": [ADA]}]}),
    "their project for a client": ("/apply", {"projects": [{"name": "Own", "client": "Northwind"}]}),
    "their team on a project": ("/apply", {"projects": [{"name": "Tools", "teams": ["Board"]}]}),
    "a new team on a project": (
        "/apply",
        {"teams": [{"name": "New", "members": [ADA]}], "projects": [{"name": "Tools", "teams": ["New"]}]},
    ),
    "an alias": ("/apply", {"people": [{"email": ADA, "aliases": [at("boss"), at("hr")]}]}),
    "a group": ("/apply", {"groups": [{"email": at("hr"), "members": [at("boss")]}]}),
    "a group in a group": ("/apply", {"groups": [{"email": at("hr"), "members": [at("board")]}]}),
    "a client's domain": ("/apply", {"clients": [{"name": "Contoso", "domains": ["eu.northwind.example"]}]}),
    "a space's link": ("/spaces/links", {"space": "ops", "place": "Board"}),
    "a space out of its wall": ("/spaces/links", {"space": "mixed", "place": "Harbour", "linked": False}),
    "a private space": ("/spaces/readers", {"space": "vault", "email": ADA}),
    "a registered space": ("/spaces/facts", {"name": "tools", "kind": "repo", "places": ["Board"], "known_by": REMOTE}),
}


async def token_of(front, name, **order):
    return (await front.ok(await front.token(name), "POST", "/tokens", order))["token"]


@pytest.mark.parametrize("route", WIDENING)
async def test_what_widens_its_holders_reach_takes_a_sign_in(firm, front, route):
    await firm.apply(
        [{"email": ADA, "aliases": [at("boss")]}],
        groups=[{"email": at("board"), "members": [ADA]}],
        teams=[{"name": "Board", "members": [ADA]}],
        projects=[{"name": "Tools"}, {"name": "Own", "leads": [ADA]}],
    )
    await firm.note("vault", "Board", "The safe opens with PIN7.", only=["di"])
    await firm.note("mixed", "Board", "The crane is rented.")
    await firm.do(spaces.relink, "mixed", "Harbour", linked=True)
    in_person, script = await front.token("ada"), await token_of(front, "ada", may_assign=True)
    await front.ok(in_person, "POST", "/spaces/facts", WIDENING["a registered space"][1] | {"places": ["Tools"]})
    before = await firm.catalog.read(everything)
    assert await front.rule(script, "POST", *WIDENING[route]) == "in-person"
    assert await firm.catalog.read(everything) == before
    await front.ok(in_person, "POST", *WIDENING[route])


async def test_a_token_still_makes_places_and_spaces_and_staffs_teams(firm, front):
    script = await token_of(front, "ada")
    await front.ok(script, "POST", "/places", {"name": "Fresh"})
    await front.ok(script, "POST", "/imports", {"space": "new", "place": "Fresh", "run": "r", "letters": []})
    await front.ok(script, "POST", "/members/add", {"place": "Ops", "email": at("mia")})
    await front.ok(script, "POST", "/members/remove", {"place": "Harbour", "email": at("bo")})
    file = {"teams": [{"name": "Board", "leads": [ADA]}], "projects": [{"name": "Summit", "members": [at("cy")]}]}
    assert len((await front.ok(script, "POST", "/apply", file))["changes"]) == 2


async def test_the_directorys_token_adds_its_issuer_to_no_team(firm, front):
    scim = (await front.ok(await front.token("ada"), "POST", "/scim-token", {}))["token"]
    [ops] = await firm.records(Place, key="ops")

    async def add(name):
        [person] = await firm.records(Person, email=at(name))
        change = {"Operations": [{"op": "add", "path": "members", "value": [{"value": person.id}]}]}
        return (await front.send(scim, "PATCH", f"/scim/v2/Groups/{ops.id}", change)).status_code

    assert (await add("mia"), await add("ada")) == (200, 403)
    assert not (await firm.search("ada", "release train")).hits
    await firm.do(places.add_member, "Ops", ADA, "member")
    assert await add("ada") == 200


async def test_a_token_releases_no_held_thread(firm, front):
    assert await front.rule(await token_of(front, "di"), "POST", "/held/th_1/release", {}) == "in-person"


@pytest.mark.parametrize(
    ("path", "body"),
    [
        ("/members/add", {"place": "Harbour", "email": at("mia")}),
        ("/members/add", {"place": "Northwind", "email": at("mia")}),
        ("/apply", {"projects": [{"name": "Harbour", "members": [at("mia"), at("lee")]}]}),
        ("/apply", {"projects": [{"name": "Tools", "client": "Northwind"}]}),
    ],
)
async def test_assigning_others_takes_the_power_and_the_leads_are_told_once(firm, front, path, body):
    await firm.apply(projects=[{"name": "Tools", "members": [at("mia")]}])
    assert await front.rule(await token_of(front, "ada"), "POST", path, body) == "in-person"
    assert await firm.send() == []
    script = await token_of(front, "ada", may_assign=True)
    for _ in range(2):
        await front.ok(script, "POST", path, body)
    assert [message["To"] for message in await firm.send()] == [at("di")]
    assert at("mia") in firm.told("di") and Bearer(script).part("id") in firm.told("di")


async def test_the_power_adds_nothing_to_its_holders_own_and_assigns_no_worker(firm, front):
    joining = {"place": "Harbour", "email": at("mia")}
    assert (
        await front.rule(await token_of(front, "bo", may_assign=True), "POST", "/members/add", joining) == "not-yours"
    )
    await firm.apply(projects=[{"name": "Tools"}])
    await firm.spawn("finch", "Tools")
    file = {"projects": [{"name": "Tools", "client": "Northwind"}]}
    assert await front.rule(await token_of(front, "ada", may_assign=True), "POST", "/apply", file) == "in-person"


async def test_an_admin_who_joins_a_client_is_reported_even_with_its_leads_removed(firm):
    await firm.do(places.add_member, "Harbour", at("mia"), "member", by="di")
    assert await firm.send() == []
    await firm.do(places.add_member, "Summit", ADA, "viewer")
    await firm.do(places.remove_member, "Harbour", at("di"))
    await firm.do(places.add_member, "Harbour", ADA, "viewer")
    assert sorted(message["To"] for message in await firm.send()) == [at("bo"), at("di"), at("mia")]


async def test_a_notice_to_a_lead_is_erased_with_the_person_whom_it_names(firm):
    await firm.do(places.add_member, "Harbour", at("cy"), "member")
    await firm.apply([{"email": at("cy"), "aliases": [at("c")]}])
    await firm.send()
    assert "Cy Tester" in str(await firm.records(Outgoing))
    await firm.do(erasing.erase_person, at("cy"))
    assert "Cy Tester" not in str(await firm.records(Outgoing))
