"""What goes out to Teams, and what stops it."""

import asyncio
import html
import threading
from datetime import timedelta

import pytest

from harness.office import DOCK, NIA
from harness.server import TRAIN
from harness.services.bot_connector import APP, BLOCKED, guest
from journeyman import clock
from journeyman.graph.records.conversations import Request
from journeyman.graph.records.teams import Chat
from journeyman.mailbox.accounts import traffic
from journeyman.mailbox.teams import bots
from journeyman.org.spaces import spaces
from journeyman.outcomes import Refused
from journeyman.oversight import kill_switch
from journeyman.oversight.kill_switch import Stopping

BADGE = "Its master is Mia Tester (mia@acme.example)."
LONG = "\n".join(f"Line {number} says <b> & 🚢 {'word ' * 150}[1]" for number in range(60))


async def long_reply(teams, chat, text=LONG, citations=1):
    """Quoted answers are short, so a drafted one is stretched."""
    await teams.say(chat, "bo", DOCK)
    await teams.draft()
    (reply,) = await teams.replies()
    await teams.office.catalog.write(lambda tx: tx.put(reply.but(text=text, citations=reply.citations * citations)))


def words_in(messages):
    return "".join(html.unescape(each["text"].rpartition("<i>")[0].replace("<br>", " ")) for each in messages).split()


async def test_a_reply_follows_typing_and_carries_the_label_its_citation_and_the_badge(teams, microsoft):
    chat = microsoft.chat("channel", "bo", "di")
    await teams.ask(chat, "bo", DOCK)
    typing, reply = [activity for where, activity in microsoft.posted if where == chat]
    assert typing == {"type": "typing", "from": {"id": f"28:{APP}"}}
    assert reply["textFormat"] == "xml" and "NORTH1.” [1]" in reply["text"] and reply["text"].endswith(f"{BADGE}</i>")
    name = reply["entities"][0]["citation"][0]["appearance"]["name"]
    assert name.startswith("Di Tester") and name.endswith("in harbour")
    source = {"@type": "DigitalDocument", "name": name, "abstract": "The door code for the loading dock is NORTH1."}
    assert reply["entities"] == [
        {
            "type": "https://schema.org/Message",
            "@type": "Message",
            "@context": "https://schema.org",
            "additionalType": ["AIGeneratedContent"],
            "citation": [{"@type": "Claim", "position": 1, "appearance": source}],
        }
    ]


async def test_citations_and_notices_link_to_the_console_but_not_before_a_guest(teams, microsoft):
    teams.office.public_url = "https://jm.acme.example"
    await teams.office.restart()
    teams.service.gate = teams.office.gate.people
    await teams.start()
    ours, mixed = microsoft.chat("channel", "bo", "di"), microsoft.chat("groupChat", "bo", guest(NIA))
    await teams.office.do(spaces.share, "ops", "public", shared=True, by="di")
    for chat in (ours, mixed):
        await teams.ask(chat, "bo", TRAIN)
    cited = {where: each["entities"][0]["citation"][0] for where, each in microsoft.posted if "entities" in each}
    assert cited[ours]["appearance"]["url"].startswith("https://jm.acme.example/sources/src_")
    assert "url" not in cited[mixed]["appearance"]

    await teams.say(microsoft.chat("personal", "mia"), "mia", type="installationUpdate", action="add")
    await teams.settle()
    await teams.office.on_day(80)
    await teams.settle()
    cards = [each["attachments"][0]["content"] for _, each in microsoft.posted if "attachments" in each]
    assert cards and all(card["actions"][-1]["url"].startswith("https://jm.acme.example/workers/") for card in cards)


@pytest.mark.parametrize(
    ("text", "citations"), [(LONG, 1), (" ".join(f"[{n}]" for n in range(1, 46)), 45)], ids=["long", "much cited"]
)
async def test_a_long_reply_is_split_and_every_part_is_labelled(teams, microsoft, text, citations):
    chat = microsoft.chat("personal", "bo")
    await long_reply(teams, chat, text, citations)
    await teams.step()
    await teams.start()
    await teams.settle()
    parts = microsoft.messages(chat)
    assert len(parts) >= 3 and words_in(parts) == text.split()
    assert all(BADGE in part["text"] and "<b>" not in part["text"] for part in parts)
    cited = {claim["position"] for part in parts for claim in part["entities"][0]["citation"]}
    assert cited == set(range(1, citations + 1))


async def test_a_pause_mid_reply_stops_the_rest_until_resume(teams, microsoft):
    chat = microsoft.chat("personal", "bo")
    await long_reply(teams, chat)
    await teams.step()
    await teams.office.do(kill_switch.pause, "wren", "", by="mia")
    await teams.settle()
    assert len(microsoft.messages(chat)) == 1
    await teams.office.do(kill_switch.resume, "wren", by="mia")
    await teams.settle()
    assert words_in(microsoft.messages(chat)) == LONG.split()


async def test_a_pause_cuts_a_send_that_hangs(teams, microsoft):
    chat, began, released = microsoft.chat("personal", "bo"), threading.Event(), threading.Event()

    def hang():
        began.set()
        released.wait(30)
        return 503, None

    microsoft.canned["send"].append(hang)
    await long_reply(teams, chat)
    sending = asyncio.create_task(teams.settle())
    await asyncio.to_thread(began.wait, 30)
    worker = await teams.office.do(kill_switch.pause, "wren", "", by="mia")
    (doubt,) = await teams.service.halt(teams.office.catalog.org, Stopping([worker.id]))
    await sending
    released.set()
    assert doubt.recipients == ["bo@acme.example"] and microsoft.calls.count("send") == 1


async def test_a_guest_who_joins_mid_reply_stops_the_rest(teams, microsoft):
    chat = microsoft.chat("groupChat", "bo", "di")
    await long_reply(teams, chat)
    await teams.step()
    microsoft.roster(chat).append(guest("zed@elsewhere.example"))
    await teams.settle()
    assert len(microsoft.messages(chat)) == 1
    assert [(each.state, each.reason) for each in await teams.replies()] == [("withheld", "everyone-may-see")]


async def test_retry_after_is_kept_to_for_the_whole_chat(teams, microsoft):
    chat, before = microsoft.chat("personal", "bo"), clock.real_now()
    microsoft.canned["send"].append((429, {}, ("Retry-After", "900")))
    await teams.ask(chat, "bo", DOCK)
    calls = len(microsoft.calls)
    await teams.ask(chat, "bo", DOCK)
    assert len(microsoft.calls) == calls
    assert (await teams.office.records(Chat))[0].resume_at >= before + timedelta(seconds=900)
    await teams.wait_out_backoff()
    await teams.settle()
    assert len(microsoft.messages(chat)) == 2


@pytest.mark.parametrize("call", ["send", "roster"])
async def test_a_blocked_bot_is_a_failed_delivery_that_can_be_retried(teams, microsoft, call):
    chat = microsoft.chat("personal", "bo")
    await teams.say(chat, "bo", DOCK)
    await teams.draft()
    microsoft.canned[call].append(BLOCKED)
    await teams.settle()
    (failed,) = await teams.office.do(traffic.outbox, "failed", 10)
    assert "blocked or not installed" in failed.deliveries[0].detail
    await teams.office.do(traffic.retry, failed.id)
    await teams.settle()
    assert "NORTH1" in microsoft.told(chat)


async def test_a_removed_bots_message_is_not_queued_again(teams, microsoft):
    await teams.say(microsoft.chat("personal", "bo"), "bo", DOCK)
    await teams.draft()
    await teams.office.do(bots.remove, "wren")
    (failed,) = await teams.office.do(traffic.outbox, "failed", 10)
    with pytest.raises(Refused, match="worker teams set"):
        await teams.office.do(traffic.retry, failed.id)
    assert await teams.office.do(traffic.outbox, "failed", 10) == [failed]


async def test_private_words_that_cannot_be_delivered_fail_and_never_fall_back_on_the_room(teams, microsoft):
    chat = microsoft.chat("groupChat", "bo", "cy")
    microsoft.canned["open"].append(BLOCKED)
    await teams.ask(chat, "bo", DOCK)
    assert len(await teams.office.do(traffic.outbox, "failed", 10)) == 1 and "NORTH1" not in str(microsoft.posted)


async def test_a_question_from_a_chat_that_the_bot_has_left_is_listed(teams, microsoft):
    chat = microsoft.chat("groupChat", "bo")
    del microsoft.rosters[chat]
    await teams.ask(chat, "bo", DOCK)
    assert [(each.state, each.reason) for each in await teams.office.records(Request)] == [("ignored", "shut-out")]


async def test_the_running_connector_attends_other_chats_while_one_hangs(teams, microsoft):
    slow, quick = microsoft.chat("personal", "bo"), microsoft.chat("personal", "cy")
    released = threading.Event()
    microsoft.canned["roster", slow].append(lambda: released.wait(30) and None)
    loop, _ = await teams.office.worker_loop("wren")
    running = [asyncio.create_task(teams.connector.run()), asyncio.create_task(loop.run(60))]
    try:
        for chat, sender in ((slow, "bo"), (quick, "cy")):
            await teams.say(chat, sender, DOCK)
        for chat in (quick, slow):
            async with asyncio.timeout(30):
                while not microsoft.told(chat):
                    await asyncio.sleep(0.02)
            released.set()
    finally:
        for task in running:
            task.cancel()
        await asyncio.wait(running)
    assert [where for where, each in microsoft.posted if each["type"] == "message"] == [quick, slow]


async def test_typing_is_shown_again_for_as_long_as_the_worker_has_the_request(teams, microsoft, monkeypatch):
    monkeypatch.setattr("journeyman.connectors.teams.TYPING_LASTS", 0.3)
    loop, bearer = await teams.office.worker_loop("wren")
    claimed, is_answering = asyncio.Event(), teams.office.gate.teams.is_answering

    async def once_claimed(*arguments):  # on a busy machine, the claim takes longer than the typing lasts
        await claimed.wait()
        return await is_answering(*arguments)

    monkeypatch.setattr(teams.office.gate.teams, "is_answering", once_claimed)
    await teams.say(microsoft.chat("channel", "bo", "di"), "bo", DOCK)
    await teams.step()
    [typing] = teams.connector._typing.values()
    brief = await teams.office.gate.workers.claim_request(bearer, 0)
    claimed.set()
    async with asyncio.timeout(30):
        while microsoft.calls.count("typing") < 3:
            await asyncio.sleep(0.05)
        await loop.hand_in(brief, await loop.draft(brief))
        await typing
    assert teams.connector._typing == {}
