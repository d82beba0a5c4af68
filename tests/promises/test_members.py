"""Who is a member of what, and what a worker needs before it exists."""

import re

import pytest

from harness.agent_scripts import TRAIN
from harness.office import NIA, ZED, at, refused, worker_spec
from journeyman.graph.records.feeds import Connector
from journeyman.graph.records.org import Person
from journeyman.graph.records.spaces import Space
from journeyman.memory.feeds import choosing, managing
from journeyman.memory.feeds.changes import FoundSpace
from journeyman.memory.sessions import briefing, checkpoints, pool, runs
from journeyman.org import places
from journeyman.org.access.readers import reader_for
from journeyman.org.auth.session import Session
from journeyman.org.workers import agents, bots, spawning
from tests.connectors.test_spaces import Platform


async def places_of(office, person):
    reader = await office.do(reader_for, by=person)
    return {each.name for each in await office.do(places.listing) if each.id in reader.places} - {office.name}


async def test_a_person_has_an_address_aliases_a_name_a_mobile_and_an_id(office):
    await office.apply([{"email": at("eve"), "name": "Eve", "mobile": "+44 7700 900123", "aliases": [at("e.s")]}])
    [eve] = await office.records(Person, email=at("eve"))
    assert (eve.name, eve.mobile, (await office.session("e.s").caller()).id) == ("Eve", "+44 7700 900123", eve.id)


async def test_only_people_and_workers_are_members(firm):
    await firm.apply(groups=[{"email": at("all"), "members": [at("mia")]}])
    agent = await firm.do(agents.attach, agents.Attachment(app="Editor"), by="mia")
    bot = await firm.do(bots.launch, bots.BotTask(task="Look"), by="mia")
    for other in (agent.id, bot.id, at("all"), NIA):
        with refused("unknown-person"):
            await firm.do(places.add_member, "Ops", other, "member")


async def test_spawning_needs_every_term(office):
    await office.apply(teams=[{"name": "Ops"}])
    whole = worker_spec("finch", "Ops").model_dump()
    for term in ("purpose", "master", "backup", "places", "until", "spend_limit", "call_limit"):
        with refused("bad-input") as refusal:
            await office.do(spawning.spawn, spawning.WorkerSpec(**{k: v for k, v in whole.items() if k != term}))
        assert f"- {term[:4]}" in refusal.value.message
    await office.do(spawning.spawn, spawning.WorkerSpec(**whole))


async def test_a_work_pool_is_closed_to_workers(firm):
    run = (await firm.do(briefing.start, runs.Start(agent="Editor"), by="bo")).session
    await firm.do(checkpoints.remember, run, "The staging database listens on port 54917.", False, by="bo")
    await firm.extract()
    assert "54917" in str(await firm.do(pool.listing, False, by="bo"))
    await firm.exchange("bo", "Which port does the staging database listen on?")
    assert firm.told("bo") and "54917" not in firm.told("bo")
    with refused("no-authority"):
        await Session(firm.store, (await firm.worker_loop("wren"))[1]).read(pool.listing, False)


async def test_teams_and_projects_are_many_to_many_and_nothing_else_is_inherited(office):
    await office.apply(
        ["al", "bo", "cy", "di"],
        clients=[{"name": "Northwind", "domains": ["northwind.example"], "members": [at("di")]}],
        teams=[{"name": "Red", "leads": [at("al")]}, {"name": "Blue", "members": [at("bo")]}],
        projects=[
            {"name": "Tools", "teams": ["Red", "Blue"], "members": [at("cy")]},
            {"name": "Site", "teams": ["Red"]},
            {"name": "Harbour", "teams": ["Red"], "client": "Northwind"},
        ],
    )
    assert {name: await places_of(office, name) for name in ("al", "bo", "cy", "di")} == {
        "al": {"Red", "Tools", "Site"},
        "bo": {"Blue", "Tools"},
        "cy": {"Tools"},
        "di": {"Northwind"},
    }
    with refused("not-yours"):  # a team's lead doesn't lead its projects
        await office.do(places.add_member, "Site", at("bo"), "member", by="al")


async def test_the_org_is_a_place_of_every_person_and_of_no_worker_or_outsider(firm):
    question = "When does the canteen open?"
    await firm.note("handbook", firm.name, "The canteen opens at 11:45.")
    await firm.apply(["eve"])
    assert "11:45" in (await firm.ask("eve", question)).text
    await firm.exchange("eve", question)
    assert "11:45" not in firm.told("eve")
    await firm.do(places.add_member, firm.name, at("wren"), "member")
    for asker in ("eve", NIA, ZED):
        await firm.exchange(asker, question)
    assert ["11:45" in firm.told(each) for each in ("eve", NIA, ZED)] == [True, False, False]


@pytest.mark.parametrize(("role", "may"), [("viewer", 0), ("member", 1), ("lead", 2)])
async def test_a_viewer_reads_a_member_also_writes_and_a_lead_also_staffs(firm, role, may):
    await firm.do(places.add_member, "Ops", at("lee"), role)
    assert "47B" in (await firm.ask("lee", TRAIN)).text
    acts = [
        lambda: firm.note("ops", "Ops", "The van is red.", by="lee"),
        lambda: firm.do(places.add_member, "Ops", at("mia"), "viewer", by="lee"),
    ]
    for act in acts[:may]:
        await act()
    for act in acts[may:]:
        with refused("not-yours"):
            await act()


async def test_every_space_has_an_address_and_a_short_id_that_name_no_person(firm):
    await firm.exchange("lee", TRAIN)
    await (await Platform.added(firm)).lists(FoundSpace("channel", "c1", "Ship API"))
    [parent] = await firm.records(Connector)
    await firm.do(managing.join, parent.but(id="cn_own", version=0, parent=parent.id), by="lee")
    await Platform(firm, "cn_own").lists(FoundSpace("mailbox", at("lee"), at("lee")))
    await firm.do(choosing.choose, at("lee"), choosing.SpaceChoice(use="mine"), by="lee")
    folder = {"kind": "project", "path": "/home/lee/shop"}
    run = (
        await firm.do(briefing.start, runs.Start(agent="Editor", path="/home/lee/shop", declare=folder), by="lee")
    ).session
    await firm.do(checkpoints.remember, run, "I prefer tabs.", False, by="lee")
    found, lee = await firm.records(Space), await firm.session("lee").caller()
    assert {"archive", "thread", "channel", "mailbox", "folder"} <= {space.kind for space in found}
    for space in found:
        assert re.fullmatch(rf"sp_\w+ space:{space.kind}:[\w.]+/\w+", both := f"{space.id} {space.address}"), both
        assert "lee" not in both and lee.id.removeprefix("pe_") not in both
    [channel] = [space for space in found if space.kind == "channel"]
    assert (channel.address, channel.id[:11]) == ("space:channel:t1/c1", "sp_ship_api")
