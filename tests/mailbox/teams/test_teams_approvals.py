"""Approving, editing and rejecting on a card."""

import pytest

from harness.office import DOCK, at
from harness.services.bot_connector import member
from journeyman.org import places
from journeyman.oversight import kill_switch, terms
from tests.mailbox.teams.test_teams_cards import cards, press


@pytest.fixture
async def chat(teams, microsoft):
    """Mia's own chat with Wren, which only drafts. She works on Harbour."""
    await teams.office.do(places.add_member, "Harbour", at("mia"), "member")
    await teams.office.do(terms.amend, "wren", terms.Change(autonomy="drafts-only"))
    chat = microsoft.chat("personal", "mia")
    await teams.say(chat, "mia", type="installationUpdate", action="add")
    await teams.settle()
    return chat


@pytest.fixture
async def buttons(teams, microsoft, chat):
    """Of the card about a reply to Bo's mail."""
    await teams.office.exchange("bo", DOCK)
    await teams.settle()
    (card,) = cards(microsoft, chat)
    assert all(each in str(card["content"]["body"]) for each in (DOCK, f"To: {at('bo')}", "NORTH1"))
    approve, editing, reject = card["content"]["actions"]
    assert "NORTH1" in editing["card"]["body"][0]["value"]
    return {"approve": approve, "edit": editing["card"]["actions"][0], "reject": reject}


async def heard_by_bo(teams):
    await teams.office.settle()
    return teams.office.told("bo")


async def test_the_master_approves_once(teams, microsoft, chat, buttons):
    assert "only for the person" in await press(teams, microsoft.chat("personal", "bo"), "bo", buttons["approve"])
    assert "NORTH1" not in await heard_by_bo(teams)
    assert await press(teams, chat, "mia", buttons["approve"]) == "Approved."
    assert "no longer waits" in await press(teams, chat, "mia", buttons["reject"])
    assert "NORTH1" in await heard_by_bo(teams)


async def test_the_master_edits(teams, chat, buttons):
    typed = buttons["edit"] | {"data": buttons["edit"]["data"] | {"text": "Ask at the gate."}}
    assert await press(teams, chat, "mia", typed) == "Approved, with your edit."
    told = await heard_by_bo(teams)
    assert "Ask at the gate." in told and "Mia Tester, edited" in told and "NORTH1" not in told


async def test_the_master_rejects(teams, chat, buttons):
    assert await press(teams, chat, "mia", buttons["reject"]) == "Rejected."
    told = await heard_by_bo(teams)
    assert "not approved" in told and "NORTH1" not in told


async def test_a_reply_in_a_chat_waits_and_is_asked_about_again_if_someone_joins(teams, microsoft, chat):
    room = microsoft.chat("groupChat", "bo", "di")
    assert await teams.ask(room, "bo", DOCK) == ""
    await press(teams, chat, "mia", cards(microsoft, chat)[0]["content"]["actions"][0])
    microsoft.roster(room).append(member("mia"))
    await teams.settle()
    assert microsoft.messages(room) == []
    await press(teams, chat, "mia", cards(microsoft, chat)[1]["content"]["actions"][0])
    await teams.settle()
    assert "NORTH1" in microsoft.messages(room)[0]["text"]


async def test_a_queued_card_shows_nothing_to_someone_who_has_lost_access(teams, microsoft, chat):
    await teams.office.exchange("bo", DOCK)
    await teams.office.do(places.remove_member, "Harbour", at("mia"))
    await teams.settle()
    assert cards(microsoft, chat) == []


async def test_a_paused_workers_draft_stays_off_the_card(teams, microsoft, chat):
    await teams.office.exchange("bo", DOCK)
    await teams.office.do(kill_switch.pause, "wren", "")
    await teams.settle()
    (card,) = cards(microsoft, chat)
    assert "NORTH1" not in str(card) and card["content"]["actions"] == []
