"""Handing over in Teams: the owner's card, and a guest in a chat."""

from harness.office import ZED
from harness.services.bot_connector import guest
from tests.mailbox.teams.test_teams_cards import cards, press

OUTAGE = "Our whole system is down, please help at once!"


async def test_a_guest_is_handed_over_while_colleagues_go_on_using_the_worker(teams, microsoft):
    own, room = microsoft.chat("personal", "mia"), microsoft.chat("groupChat", "bo", guest(ZED))
    await teams.say(own, "mia", type="installationUpdate", action="add")
    await teams.settle()
    assert "passed to a person" in await teams.ask(room, ZED, OUTAGE)
    assert await teams.ask(room, ZED, "What are your opening hours?") == ""
    assert "found nothing" in await teams.ask(room, "bo", "What are our opening hours?")

    first, second = (each["content"] for each in cards(microsoft, own))
    assert OUTAGE in str(first["body"]) and "opening hours" in str(second["body"])
    buttons = {action["verb"]: action for action in first["actions"]}
    assert "only for the person" in await press(teams, microsoft.chat("personal", "bo"), "bo", buttons["close"])
    assert "is yours" in await press(teams, own, "mia", buttons["take"])
    assert "urgent, with Mia Tester" in await teams.ask(own, "mia", "What have you escalated to me?")
    assert "handed back" in await press(teams, own, "mia", buttons["hand-back"])
    assert "Get me a person" in await teams.ask(room, ZED, "help")
