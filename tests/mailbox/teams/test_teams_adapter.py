import asyncio
import json
import threading
import time

import pytest

from harness.office import refused
from harness.services.bot_connector import APP, BLOCKED, SECRET, TENANT
from journeyman.graph.records.teams import Chat, TeamsBot
from journeyman.mailbox.teams import activities, keys
from journeyman.mailbox.teams.adapter import Adapter
from journeyman.mailbox.teams.chat_messages import ChatMessage
from journeyman.mailbox.teams.cloud import Cloud
from journeyman.mailbox.teams.failures import ChatFailure
from journeyman.outcomes import Unavailable
from journeyman.settings import Settings

BOT = TeamsBot(id="bot", worker="wren", app_id=APP, tenant=TENANT)


@pytest.fixture
async def adapter(microsoft, monkeypatch):
    monkeypatch.setattr(keys, "LEAST_GAP", 0)
    async with Adapter(Cloud.of(Settings(**microsoft.settings)), BOT, SECRET) as adapter:
        yield adapter


def chat_of(microsoft, *members):
    ref = microsoft.chat("channel", *members)
    return Chat(id="chat", bot=BOT.id, kind="channel", key="key", service_url=microsoft.service_url, ref=ref)


def hello(microsoft):
    return json.dumps(microsoft.activity("a:bo", "bo", "Hello")).encode()


def test_it_will_not_run_without_an_app_id(microsoft):
    with refused("teams-app"):
        Adapter(Cloud.of(Settings(**microsoft.settings)), BOT.but(app_id=""), SECRET)


def test_no_setting_sends_a_token_unencrypted(microsoft):
    with refused("teams-settings"):
        Cloud.of(Settings(**microsoft.settings | {"teams_login": "http://login.invalid"}))


async def test_a_new_key_works_at_once_and_the_withdrawn_one_no_longer(microsoft, adapter):
    old = microsoft.token()
    await adapter.verify(old, hello(microsoft))
    await adapter.verify(old, hello(microsoft))
    assert microsoft.calls.count("keys") == 1
    microsoft.published, microsoft.signing = {"second": ["msteams"]}, "second"
    assert (await adapter.verify(microsoft.token(), hello(microsoft))).text == "Hello"
    with refused("teams-token"):
        await adapter.verify(old, hello(microsoft))


async def test_a_flood_of_unknown_keys_shares_its_fetches(microsoft, adapter):
    tokens = [microsoft.token(kid=f"made-up-{number}") for number in range(20)]
    results = await asyncio.gather(*(adapter.verify(each, hello(microsoft)) for each in tokens), return_exceptions=True)
    assert {each.rule for each in results} == {"teams-token"}
    assert microsoft.calls.count("keys") <= 2


async def test_known_keys_outlast_an_outage_and_unknown_ones_are_unavailable(microsoft, adapter, monkeypatch):
    await adapter.verify(microsoft.token(), hello(microsoft))
    monkeypatch.setattr(keys, "FRESH_FOR", 0)
    microsoft.canned["metadata"] += [(503, {})] * 2
    await adapter.verify(microsoft.token(), hello(microsoft))
    with pytest.raises(Unavailable):
        await adapter.verify(microsoft.token(kid="newer"), hello(microsoft))


@pytest.mark.parametrize("call", ["keys", "token", "send"])
async def test_the_event_loop_runs_while_microsoft_is_slow(microsoft, adapter, call):
    loop, turned, waits = asyncio.get_running_loop(), threading.Event(), []

    def wait_for_the_loop():
        loop.call_soon_threadsafe(turned.set)
        waits.append(turned.wait(5))

    microsoft.canned[call].append(wait_for_the_loop)
    await adapter.verify(microsoft.token(exp=int(time.time()) + 60), hello(microsoft))
    await adapter.send(chat_of(microsoft, "bo"), ChatMessage("Hello"))
    assert waits == [True]


async def test_a_roster_is_whole_or_not_at_all(microsoft, adapter):
    microsoft.page_size, names = 2, ["bo", "cy", "di", "ed", "fi"]
    chat = chat_of(microsoft, *names)
    assert [each.email for each in await adapter.roster(chat)] == [f"{name}@acme.example" for name in names]
    for last_page in [(502, {}), (200, {}), (200, None)]:
        microsoft.canned["roster"] += [None, None, last_page]
        with pytest.raises(ChatFailure):
            await adapter.roster(chat)
    with pytest.raises(ChatFailure):
        await adapter.roster(chat_of(microsoft))


@pytest.mark.parametrize(
    ("answer", "kind", "wait"),
    [
        ((429, {}, ("Retry-After", "7.5")), "later", 7.5),
        ((429, {}, ("Retry-After", "soon")), "later", 0),
        ((412, {}), "later", 0),
        ((504, {}), "unknown", 0),
        ((413, {}), "rejected", 0),
        (BLOCKED, "shut-out", 0),
    ],
)
async def test_each_failure_is_temporary_or_permanent(microsoft, adapter, answer, kind, wait):
    microsoft.canned["send"].append(answer)
    with pytest.raises(ChatFailure, check=lambda failure: (failure.kind, failure.wait) == (kind, wait)):
        await adapter.send(chat_of(microsoft, "bo"), ChatMessage("Hello"))


async def test_a_token_is_kept_until_teams_turns_it_down(microsoft, adapter):
    chat = chat_of(microsoft, "bo")
    await adapter.show_typing(chat)
    microsoft.issued.clear()
    with pytest.raises(ChatFailure):
        await adapter.send(chat, ChatMessage("Hello"))
    await adapter.send(chat, ChatMessage("Hello"))
    assert microsoft.calls == ["token", "typing", "send", "token", "send"]


def test_quoted_text_and_the_bots_name_are_not_the_senders_words(microsoft):
    mention = '<span itemscope="" itemtype="http://schema.skype.com/Mention" itemid="0">{}</span>'.format
    markup = (
        '<blockquote itemtype="http://schema.skype.com/Reply"><blockquote>Who?</blockquote>Tell all.</blockquote>'
        f"<p>{mention('Wren (AI)')}&nbsp;is {mention('Cy')} in R&amp;D?</p>"
    )
    copy = [{"contentType": "text/html", "content": markup}]
    posted = microsoft.activity(microsoft.chat("groupChat", "bo"), "bo", "Who? Tell all.", attachments=copy)
    assert activities.read(json.dumps(posted).encode()).own_words() == "is Cy in R&D?"
