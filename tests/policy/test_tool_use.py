"""Each condition on outside tools, with a model that tries."""

import pytest

from harness.agent_scripts import thinking
from harness.office import NIA, at, refused
from harness.services.chat import use
from journeyman.graph.records.approvals import Approval
from journeyman.graph.records.conversations import Call
from journeyman.graph.records.tools import ToolCall
from journeyman.org import places
from journeyman.org.spaces import spaces
from journeyman.oversight import terms
from tests.work.test_outside_tools import CREATE, SEARCH, TASK, crash_mid_call, shop

__all__ = ["shop", "thinking"]

SAFE = "What opens the safe?"


async def is_queued(shop, scripted, *steps, asker="bo", **options):
    """Whether the last step's call gets as far as its connector."""
    scripted.follow(*steps, "Done.")
    await shop.office.mail(asker, "wren", TASK, **options)
    await shop.office.work()
    return bool(await shop.office.records(ToolCall, state="queued"))


@pytest.mark.parametrize(("kept", "queued"), [("private", False), ("a client's", False), ("public elsewhere", True)])
async def test_a_tool_gets_what_is_open_to_its_whole_place(shop, scripted, kept, queued):
    office, text = shop.office, "The safe opens with PIN7."
    if kept == "private":
        await office.note("vault", "Ops", text, only=["bo", "wren"])
    elif kept == "a client's":
        await office.note("support", "Ops", text, author=NIA)
    else:
        await office.apply(teams=[{"name": "Press", "leads": [at("di")]}])
        await office.note("press", "Press", text)
        await office.do(spaces.share, "press", "public", shared=True, by="di")
    await shop.grant("search", "Ops")
    assert await is_queued(shop, scripted, use("search", query=SAFE), SEARCH) == queued
    assert "PIN7" in scripted.talks[-1].results[0]


async def test_one_tools_result_is_not_given_to_another_places_tool(shop, scripted, tracker):
    await shop.office.apply(teams=[{"name": "Side", "members": [at("bo"), at("wren")]}])
    await shop.grant("search", "Side")
    await shop.unattended()
    scripted.follow(SEARCH, CREATE, "Done.")
    await shop.exchange("bo")
    assert "isn't granted for" in scripted.talks[-1].results[1]


async def test_a_thread_of_one_client_lacks_anothers_tool(shop, scripted):
    await shop.grant("search", "Summit")
    asked = await shop.office.mail("di", "wren", "What is Northwind's door code for the loading dock?")
    await shop.settle()
    await is_queued(shop, scripted, asker="di", In_Reply_To=asked)
    assert "tracker__search" not in scripted.talks[-1].tools
    await is_queued(shop, scripted, asker="di")
    assert "tracker__search" in scripted.talks[-1].tools


async def test_a_change_in_doubt_stops_no_reading(shop, scripted, tracker):
    await shop.grant("search", "Ops")
    await shop.unattended()
    scripted.follow(CREATE, SEARCH, "Done.")
    await crash_mid_call(shop)
    await shop.settle()
    assert [name for name, _ in tracker.calls] == ["create", "search"]


async def test_at_drafts_only_even_reading_waits_for_a_person(shop, scripted):
    await shop.grant("search", "Ops")
    await shop.office.do(places.add_member, "Ops", at("mia"), "member")
    await shop.office.do(terms.amend, "wren", terms.Change(autonomy="drafts-only"))
    assert not await is_queued(shop, scripted, SEARCH)
    assert [each.tool for each in await shop.office.records(Approval) if each.tool] != []


async def test_a_bot_in_the_tools_place_cannot_have_it_used(shop):
    await shop.grant("search", "Ops")
    await shop.office.mail("bo", "wren", TASK, X_AI_Worker="x")
    _, bearer = await shop.office.worker_loop("wren")
    brief = await shop.office.gate.workers.claim_request(bearer, 0)
    with refused("unknown-tool"):
        await shop.office.gate.workers.call_tool(
            bearer, brief.lease, Call(ability="tracker__search", arguments={"query": "a"})
        )
