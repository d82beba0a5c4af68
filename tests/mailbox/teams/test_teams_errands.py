"""Actions and errands in Teams."""

import pytest


@pytest.fixture
async def chats(teams, microsoft):
    """Bo and Di have Wren's app. Cy doesn't."""
    found = {name: microsoft.chat("personal", name) for name in ("bo", "di")}
    for name, chat in found.items():
        await teams.say(chat, name, type="installationUpdate", action="add")
    await teams.settle()
    return found


def last(microsoft, chat):
    return microsoft.messages(chat)[-1]["text"]


async def test_an_owner_hears_in_their_chat_or_else_by_mail_and_answers_there(teams, microsoft, chats):
    text = "Track these:\n- Bo: oil the gate by tomorrow\n- Cy: sweep the loft by tomorrow"
    assert "Oil the gate (Bo Tester" in await teams.ask(chats["di"], "di", text)
    await teams.office.send()
    assert "Oil the gate" in last(microsoft, chats["bo"]) and "Sweep the loft" in teams.office.told("cy")
    await teams.office.on_day(5)
    await teams.settle()
    assert "date has passed" in last(microsoft, chats["bo"]) and teams.office.told("bo") == ""
    await teams.ask(chats["bo"], "bo", "Done")
    assert "Bo Tester says that this is done" in last(microsoft, chats["di"])


async def test_a_request_in_a_chat_is_not_taken_for_the_answer_that_is_awaited_there(teams, microsoft, chats):
    await teams.ask(chats["di"], "di", "Ask Bo whether Thursday suits him.")
    await teams.ask(chats["bo"], "bo", "Only after lunch")
    assert "Only after lunch" in last(microsoft, chats["di"])
    await teams.ask(chats["di"], "di", "Ask Bo whether Friday suits him.")
    assert "I'll remind you" in await teams.ask(chats["bo"], "bo", "Remind me tomorrow to see the doctor")
    assert "doctor" not in str(microsoft.messages(chats["di"]))
