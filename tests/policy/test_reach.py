"""Conditions on who is answered, who is asked and what is seen, that no story meets by itself."""

from datetime import UTC, datetime

from harness.agent_scripts import TRAIN, thinking
from harness.office import COL, NIA, at
from harness.services.chat import repeat, use
from journeyman.graph.records.conversations import Request
from journeyman.graph.records.memory import Source
from journeyman.graph.records.org import Place
from journeyman.mailbox.approvals import deciding
from journeyman.memory.feeds.changes import FoundSpace
from journeyman.memory.sessions import briefing, checkpoints, runs
from journeyman.org import places
from journeyman.org.auth.credentials import Bearer
from journeyman.org.spaces import spaces
from journeyman.org.workers import agents
from journeyman.oversight import explaining, terms
from journeyman.policy import answering
from tests.connectors.test_spaces import Platform, link

__all__ = ["thinking"]


async def test_only_a_colleague_who_is_no_bot_gets_the_wider_daily_cap(firm, monkeypatch):
    monkeypatch.setattr(answering, "OUTSIDER_MESSAGES_A_DAY", 1)
    for _ in range(2):
        await firm.mail("bo", "wren", TRAIN)
        await firm.mail("cy", "wren", TRAIN, X_AI_Worker="x")
    assert [(each.sender, each.reason) for each in await firm.records(Request, state="ignored")] == [
        (at("cy"), "daily-messages")
    ]


async def test_a_company_space_shared_with_one_client_is_closed_to_another(firm):
    await firm.do(spaces.share, "ops", "Northwind", shared=True, by="di")
    for contact in (NIA, COL):
        await firm.exchange(contact, TRAIN)
    assert ["47B" in firm.told(each) for each in (NIA, COL)] == [True, False]
    assert (await firm.do(explaining.explain, "wren", "sp_ops", COL)).rule == "space-audience"


async def test_a_lead_who_may_not_see_a_draft_is_not_asked(firm):
    await firm.do(terms.amend, "wren", terms.Change(autonomy="drafts-only"))
    await firm.apply(["eve"], projects=[{"name": "Pier", "client": "Northwind", "leads": [at("eve")]}])
    await firm.exchange("bo", "What is the door code for the loading dock?")
    assert [len(await firm.do(deciding.listing, 10, by=lead)) for lead in ("di", "eve")] == [1, 0]


async def test_a_question_about_a_day_leaves_out_what_was_written_after_it(firm):
    for day, text in ((4, "The ferry costs 40 euros."), (5, "The ferry costs 55 euros.")):
        await firm.note("ferries", "Ops", text, time=datetime(2026, 3, day, 12, tzinfo=UTC))
    answer = (await firm.ask("bo", "What did the ferry cost as of 4 March 2026?")).text
    assert ("40 euros" in answer, "55 euros" in answer) == (True, False)


async def test_a_request_is_handed_on_twice_at_most(firm):
    for name in ("pip", "finch", "robin"):
        await firm.spawn(name, "Ops")
    await firm.exchange("bo", f"Ask Pip: ask Finch: {TRAIN}")
    await firm.exchange("cy", f"Ask Pip: ask Finch: ask Robin: {TRAIN}")
    assert "47B" in firm.told("bo")
    assert "47B" not in firm.told("cy") and "handed on as often as it may be" in firm.told("cy")


async def test_one_request_leads_to_four_exchanges_at_most(thinking, scripted):
    await thinking.spawn("pip", "Ops")
    scripted.follow(*(use("ask_worker", worker="pip", question=f"Is bay {n} free?") for n in range(5)), repeat)
    await thinking.exchange("bo", "Look into the bays for me.")
    assert len([each for each in await thinking.records(Request) if each.parent]) == 4
    assert "handed on as often as it may be" in scripted.talks[-1].results[4]


async def test_the_catalog_lets_a_reader_into_a_note_only_through_one_of_its_spaces(firm):
    await firm.apply(["eve", "flo"], teams=[{"name": "Gates", "members": [at("bo"), at("eve"), at("flo")]}])
    slack = await Platform.added(firm)
    [space] = await slack.lists(FoundSpace("repo", "c1", "gates"))
    await link(firm, space, "Gates")
    await slack.opens([at("bo"), at("eve"), at("lee")])
    run = (await firm.do(briefing.start, runs.Start(agent="App"), by="bo")).session
    note = {"text": "The gate code is 7731.", "stretch": ["sp_ops", space.id]}
    await firm.do(checkpoints.post, run, checkpoints.Checkpoint(notes=[note]), by="bo")
    [source] = [each for each in await firm.records(Source) if each.also_in]
    # Flo is in the place and not on the platform's list, and Lee the other way round.
    allowed = {
        name: await firm.do(explaining.explain, at(name), source.id, None) for name in ("cy", "eve", "flo", "lee")
    }
    assert [name for name, explained in allowed.items() if explained.allowed] == ["cy", "eve"]


async def test_a_note_that_may_hold_two_clients_material_closes_when_its_person_leaves_either(firm):
    run = (await firm.do(briefing.start, runs.Start(agent="App", space="sp_harbour"), by="di")).session
    await firm.do(checkpoints.remember, run, "I prefer the Contoso cranes to the Northwind ones.", False, by="di")
    source = next(each for each in await firm.records(Source) if each.may_hold)
    assert (await firm.do(explaining.explain, at("di"), source.id, None)).allowed
    [second] = await firm.records(Place, kind="project", client=source.may_hold[0])
    await firm.do(places.remove_member, second.name, at("di"))
    assert (await firm.do(explaining.explain, at("di"), source.id, None)).rule == "client-wall"


async def test_a_narrowed_agent_is_known_to_a_platform_as_its_person(firm):
    slack = await Platform.added(firm)
    await link(firm, (await slack.lists(FoundSpace("channel", "c1", "gates")))[0], "Ops")
    await slack.opens([at("bo")])
    await slack.says("The gate code is 7731.")
    for person, outcome in (("bo", True), ("cy", False)):
        agent = await firm.do(agents.attach, agents.Attachment(app="App", places=["Ops"]), by=person)
        assert ("is 7731" in str(await firm.gate.people.search(Bearer(agent.token), "gate code", 5))) == outcome


async def test_a_space_whose_readers_were_never_read_is_closed_to_workers_too(firm):
    slack = await Platform.added(firm)
    [space] = await slack.lists(FoundSpace("channel", "c1", "gates"))
    await link(firm, space, "Ops")
    assert (await firm.do(explaining.explain, "wren", space.id, None)).rule == "platform-permissions"
    await slack.opens([at("bo")])
    assert (await firm.do(explaining.explain, "wren", space.id, None)).allowed
