"""Agents and bots borrow reach, and never have more than their lender has now."""

from datetime import timedelta

import pytest

from harness.office import at, refused
from journeyman import clock
from journeyman.graph.records.workers import Worker
from journeyman.org import places
from journeyman.org.access.readers import reader_for
from journeyman.org.auth.credentials import Bearer
from journeyman.org.auth.session import Session
from journeyman.org.people import people
from journeyman.org.workers import agents, bots


async def agent_of(firm, person, **options):
    attached = await firm.do(agents.attach, agents.Attachment(app="Editor", **options), by=person)
    return Session(firm.store, Bearer(attached.token))


async def bot_of(firm, launcher, **options):
    launched = await launcher.write(bots.launch, bots.BotTask(task="Find the code", **options))
    return Session(firm.store, Bearer(launched.token))


async def wren(firm):
    return Session(firm.store, (await firm.worker_loop("wren"))[1])


async def codes(firm, session):
    hits = await firm.gate.people.search(session.bearer, "door code", 10)
    return {code for code in ("NORTH1", "CONTO2", "HUSH3") if code in hits.model_dump_json()}


async def has_ended(*sessions):
    for session in sessions:
        with refused("credential"):
            await session.caller()


async def test_reach_is_the_persons_at_the_moment_of_use(firm):
    agent = await agent_of(firm, "bo")
    delegates = [agent, await bot_of(firm, agent), await bot_of(firm, firm.session("bo"))]
    bo = (await firm.session("bo").caller()).id
    for each in delegates:
        assert await codes(firm, each) == {"NORTH1"}
        caller = await each.caller()
        assert (caller.person, caller.worker, caller.in_person) == (bo, None, False)
    await firm.do(places.remove_member, "Harbour", at("bo"))
    assert [await codes(firm, each) for each in delegates] == [set()] * 3


async def test_narrowing_holds_down_the_chain_and_shuts_private_spaces(firm):
    await firm.note("hush", "Ops", "The door code for the safe is HUSH3.", only=["di"], author="di")
    assert await codes(firm, await agent_of(firm, "di")) == {"NORTH1", "CONTO2", "HUSH3"}
    agent = await agent_of(firm, "di", places=["Harbour"])
    assert await codes(firm, agent) == await codes(firm, await bot_of(firm, agent)) == {"NORTH1"}
    with refused("unknown-place"):
        await bot_of(firm, agent, places=["Summit"])
    with refused("beyond-reach"):
        await bot_of(firm, agent, places=["Ops"])


async def test_an_admins_agent_is_no_admin_and_mints_nothing_wider(firm):
    agent = await agent_of(firm, "ada")
    assert not (await agent.caller()).admin
    with refused("in-person"):
        await agent.write(agents.attach, agents.Attachment(app="Another"))
    with refused("no-authority"):
        await bot_of(firm, await bot_of(firm, agent))


async def test_a_bot_ends_with_its_task_its_launcher_or_its_deadline(firm, monkeypatch):
    agent = await agent_of(firm, "bo")
    done, orphan = await bot_of(firm, agent), await bot_of(firm, agent)
    late = await bot_of(firm, firm.session("bo"), minutes=1)
    with refused("unknown-bot"):
        await firm.do(bots.finish, (await done.caller()).id, by="cy")
    await done.write(bots.finish, (await done.caller()).id)
    await has_ended(done)
    await firm.do(agents.remove, (await agent.caller()).id, by="bo")
    await has_ended(agent, orphan)
    assert len(await firm.do(bots.listing, by="bo")) == 1
    later = clock.real_now() + timedelta(minutes=2)
    monkeypatch.setattr(clock, "real_now", lambda: later)
    await has_ended(late)
    assert await firm.do(bots.listing, by="bo") == []


async def test_a_bot_ends_with_the_token_that_launched_it(firm, front):
    script = await front.token("bo", "script")
    bot = await bot_of(firm, Session(firm.store, Bearer(script)))
    await front.ok(await front.token("bo"), "DELETE", f"/tokens/{Bearer(script).part('id')}")
    await has_ended(bot)


async def test_a_workers_bot_has_its_reach_and_budget_but_no_search_of_its_own(firm):
    worker = await wren(firm)
    bot = await bot_of(firm, worker)
    caller = await bot.caller()
    assert (caller.person, caller.worker) == (None, (await worker.caller()).id)
    assert await bot.read(reader_for) == await worker.read(reader_for)
    with refused("no-authority"):
        await codes(firm, bot)
    assert [each.task for each in await firm.do(bots.listing, by="mia")] == [None]


@pytest.mark.parametrize("state", ["paused", "retired"])
async def test_a_stopped_workers_bot_has_nothing_even_before_it_is_ended(firm, state):
    bot = await bot_of(firm, await wren(firm))
    await firm.catalog.write(lambda tx: tx.put(tx.find(Worker)[0].but(state=state)))
    await has_ended(bot)


async def test_a_leaver_loses_everything_and_gets_none_of_it_back(firm, front):
    await firm.note("hush", "Ops", "The door code for the safe is HUSH3.", only=["bo"], author="di")
    agent = await agent_of(firm, "bo")
    held = [agent, await bot_of(firm, agent), Session(firm.store, Bearer(await front.token("bo", "script")))]
    await firm.do(people.leave, at("bo"))
    await has_ended(*held)
    await firm.do(people.rejoin, at("bo"))
    await has_ended(*held)
    assert await codes(firm, firm.session("bo")) == set()
