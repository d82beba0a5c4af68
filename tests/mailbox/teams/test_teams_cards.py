"""Notices in Teams, and their buttons."""

import pytest

from harness.office import DOCK, at
from harness.services.bot_connector import OTHER_TENANT, guest, member
from journeyman import clock
from journeyman.graph.records.workers import Review, Worker
from journeyman.oversight import kill_switch, lifecycle_timers, terms


def cards(microsoft, chat):
    return [each["attachments"][0] for each in microsoft.messages(chat) if "attachments" in each]


@pytest.fixture
async def reminder(teams, microsoft):
    """Mia has installed Wren's app, and its review is near. Returns her chat, and the card's buttons."""
    chat = microsoft.chat("personal", "mia")
    await teams.office.catalog.write(lifecycle_timers.run_due)
    await teams.say(chat, "mia", type="installationUpdate", action="add")
    await teams.settle()
    clock.set_ahead(80)
    await teams.office.catalog.write(lifecycle_timers.run_due)
    await teams.settle()
    (card,) = cards(microsoft, chat)
    assert card["contentType"] == "application/vnd.microsoft.card.adaptive"
    assert "review is due" in str(card["content"]["body"]) and "automatic notice" in str(card["content"]["body"])
    return chat, {action["verb"]: action for action in card["content"]["actions"]}


async def press(teams, chat, sender, action):
    invoke = {"type": "invoke", "name": "adaptiveCard/action", "value": {"action": action}}
    answer = (await teams.post(teams.microsoft.activity(chat, sender, **invoke))).json()
    assert (answer["statusCode"], answer["type"]) == (200, "application/vnd.microsoft.activity.message")
    return answer["value"]


async def test_a_reminder_still_goes_by_mail_too(teams, reminder):
    await teams.office.send()
    assert "review is due" in teams.office.told("mia")


async def test_the_master_renews_once(teams, reminder):
    chat, buttons = reminder
    assert "Wren is renewed" in await press(teams, chat, "mia", buttons["renew"])
    assert "has been decided" in await press(teams, chat, "mia", buttons["renew"])
    (review,), (worker,) = await teams.office.records(Review), await teams.office.records(Worker)
    assert review.by == worker.master


async def test_the_master_pauses(teams, microsoft, reminder):
    chat, buttons = reminder
    assert await press(teams, chat, "mia", buttons["pause"]) == "Wren is paused."
    assert "NORTH1" not in await teams.ask(microsoft.chat("personal", "bo"), "bo", DOCK)


async def test_nobody_else_can_press_a_button(teams, microsoft, reminder):
    chat, buttons = reminder
    for other in (member("bo"), member("ada"), guest(at("mia")), member("mia", id="29:x", tenantId=OTHER_TENANT)):
        theirs = microsoft.chat("groupChat", other)
        for action in buttons.values():
            assert "only for the person" in await press(teams, theirs, other["id"].removeprefix("29:"), action)
    assert "only for the person" in await press(teams, chat, "mia", buttons["pause"] | {"verb": "retire"})
    await teams.office.do(terms.amend, "wren", terms.Change(master=at("di")))
    for action in buttons.values():
        assert "Only an admin or" in await press(teams, chat, "mia", action)
    assert await teams.office.records(Review) == [] and await teams.office.records(Worker, state="active")


async def test_an_asker_hears_of_a_pause_once_and_in_private(teams, microsoft):
    chat = microsoft.chat("groupChat", "bo", "di")
    await teams.office.do(kill_switch.pause, "wren", "", by="mia")
    for _ in range(2):
        await teams.ask(chat, "bo", DOCK)
    await teams.office.send()
    assert ["is paused" in str(card) for card in cards(microsoft, "a:29:bo")] == [True]
    assert [where for where, _ in microsoft.posted] == ["a:29:bo"] and not teams.office.told("bo")
    await teams.office.do(kill_switch.resume, "wren", by="mia")
    await teams.settle()
    assert len(microsoft.messages(chat)) == 2


async def test_replies_in_teams_count_against_the_call_limit(teams, microsoft):
    chat = microsoft.chat("personal", "bo")
    await teams.office.do(terms.amend, "wren", terms.Change(call_limit=8))
    answers = [await teams.ask(chat, "bo", DOCK) for _ in range(9)]
    assert "NORTH1" in answers[0] and not answers[-1] and "reached its limit" in str(cards(microsoft, chat))
