"""Who is told what in Teams."""

import pytest

from harness.office import COL, DOCK, NIA, at
from harness.server import TRAIN
from harness.services.bot_connector import OTHER_TENANT, guest, member
from journeyman.graph.records.conversations import Conversation, Request
from journeyman.graph.records.spaces import Space
from journeyman.mailbox.conversations import transcripts
from journeyman.oversight import held_threads

NOTHING = "I found nothing on that"


@pytest.mark.parametrize("kind", ["groupChat", "channel"])
async def test_in_a_group_it_answers_when_mentioned(teams, microsoft, kind):
    chat = microsoft.chat(kind, "bo", "cy")
    assert await teams.ask(chat, "bo", TRAIN, mention=False) == ""
    assert "47B" in await teams.ask(chat, "bo", TRAIN)


async def test_each_chat_and_thread_is_a_space(teams, microsoft):
    thread = microsoft.chat("channel", "bo", "cy")
    chats = [microsoft.chat("personal", "bo"), microsoft.chat("groupChat", "bo", "cy"), thread, f"{thread}1"]
    for chat in chats * 2:
        await teams.ask(chat, "bo", TRAIN)
    assert len({each.space for each in await teams.office.records(Conversation)}) == 4


async def test_what_the_room_may_not_know_goes_to_the_asker_alone(teams, microsoft):
    microsoft.page_size = 1
    chat = microsoft.chat("channel", "bo", "di", "cy")
    with_secret = await teams.ask(chat, "bo", DOCK)
    assert with_secret == await teams.ask(chat, "bo", "Who won the regatta?")
    assert "NORTH1" in microsoft.told("a:29:bo") and DOCK in microsoft.told("a:29:bo")
    assert {where for where, _ in microsoft.posted} == {chat, "a:29:bo"}


@pytest.mark.parametrize(
    "stranger",
    [
        guest(NIA),
        guest(at("di")),
        member("di", tenantId=OTHER_TENANT),
        member("di", userRole="anonymous"),
        member("di", userPrincipalName=at("bo")),
        member("newcomer"),
        {"id": "29:nameless"},
    ],
    ids=[
        "a client's guest",
        "a guest with our address",
        "another tenant",
        "anonymous",
        "two people",
        "unknown",
        "bare",
    ],
)
async def test_a_member_whom_our_tenant_does_not_vouch_for_is_a_stranger(teams, microsoft, stranger):
    chat = microsoft.chat("groupChat", "bo", stranger)
    assert NOTHING in await teams.ask(chat, "bo", TRAIN)
    assert "passed to a person" in await teams.ask(chat, stranger["id"].removeprefix("29:"), TRAIN)
    assert {where for where, posted in microsoft.posted if "47B" in str(posted)} == {"a:29:bo"}


@pytest.mark.parametrize("mark", [{"channel": {"type": "shared"}}, {"meeting": {"id": "m1"}}])
async def test_a_roster_that_may_be_incomplete_counts_a_stranger(teams, microsoft, mark):
    assert NOTHING in await teams.ask(microsoft.chat("channel", "bo"), "bo", TRAIN, channelData=mark)
    assert await teams.office.do(transcripts.listing, 5, by="mia") == []


async def test_a_guest_who_joins_between_draft_and_send_reads_nothing(teams, microsoft):
    chat = microsoft.chat("channel", "bo", "di")
    await teams.say(chat, "bo", DOCK)
    await teams.draft()
    (draft,) = await teams.replies()
    assert "NORTH1" in draft.text
    microsoft.roster(chat).append(guest("zed@elsewhere.example"))
    await teams.settle()
    assert NOTHING in microsoft.told(chat) and "NORTH1" not in microsoft.told(chat)
    assert "NORTH1" in microsoft.told("a:29:bo")


async def test_a_reply_waits_for_its_roster_and_holds_up_no_other(teams, microsoft):
    stuck, other = microsoft.chat("groupChat", "bo", "di"), microsoft.chat("personal", "cy")
    await teams.say(stuck, "bo", DOCK)
    for stage in ("before the search", "before the permit"):
        microsoft.canned["roster", stuck].append((503, {}, ("Retry-After", "600")))
        assert "CONTO2" in await teams.ask(other, "cy", DOCK)
        assert not microsoft.told(stuck), stage
        await teams.wait_out_backoff()
        await teams.draft()
    assert "NORTH1" in microsoft.told(stuck)


async def test_a_chat_among_colleagues_may_change_client_and_leaves_its_turns_behind(teams, microsoft):
    chat = microsoft.chat("personal", "di")
    which = await teams.ask(chat, "di", DOCK)
    assert "Northwind" in which and "Contoso" in which
    assert "NORTH1" in await teams.ask(chat, "di", "Northwind")
    assert "CONTO2" in await teams.ask(chat, "di", "What is the door code for the loading dock at Contoso?")
    told = [str(each.turns) for each in await teams.office.do(transcripts.listing, 10, by="di")]
    assert [("NORTH1" in each, "CONTO2" in each, "at Contoso?" in each) for each in told] == [
        (False, True, True),
        (True, False, False),
    ]


async def test_a_chat_with_an_outsider_is_bound_for_good(teams, microsoft):
    chat = microsoft.chat("groupChat", "di", guest(NIA))
    await teams.ask(chat, "di", TRAIN)
    microsoft.roster(chat).pop()
    assert "CONTO2" not in await teams.ask(chat, "di", "What is the door code for the loading dock at Contoso?")
    assert "NORTH1" in await teams.ask(chat, "di", DOCK)
    assert "CONTO2" not in str(microsoft.posted)
    assert "client" in [each.side for each in await teams.office.records(Space, kind="thread")]


async def test_two_clients_guests_hold_a_message_and_its_release_is_private(teams, microsoft):
    chat = microsoft.chat("groupChat", "bo", guest(NIA), guest(COL))
    assert await teams.ask(chat, "bo", DOCK) == ""
    (request,) = await teams.office.records(Request, state="held")
    await teams.office.do(held_threads.release, request.id, None, by="di")
    await teams.settle()
    assert "NORTH1" in microsoft.told("a:29:bo") and not microsoft.told(chat)
