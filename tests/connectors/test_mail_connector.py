"""The mail connector against real Dovecot, without Ray."""

import asyncio

import pytest

from harness.mail_bench import Bench, eventually
from harness.office import Office, at, refused
from journeyman.connectors import mail
from journeyman.graph.records.conversations import Outgoing, Request
from journeyman.graph.records.mail import Mailbox, Quarantined
from journeyman.mailbox.accounts import traffic
from journeyman.oversight import kill_switch
from journeyman.runtime.halting import halt_sends


@pytest.fixture
async def bench(store, tmp_path, mail_server):
    office = await Office(store, tmp_path).open(trial=False)
    await office.apply(["bo", "cy"], teams=[{"name": "Ops", "members": [at("bo"), at("cy")]}])
    await office.note("ops", "Ops", "The release train leaves from platform 47B.")
    await office.spawn("wren", "Ops")
    bench = Bench(office, mail_server)
    await bench.bind("wren")
    yield bench
    office.indexes.close()


async def test_a_worker_is_unreachable_until_a_round_trip_passes(bench):
    assert (await bench.worker()).awaiting_test
    async with bench.connector(password="wrong"):

        async def fault():
            return not (await bench.worker()).awaiting_test

        await eventually(fault)
    assert not await bench.reachable()
    async with bench.connector():
        await eventually(bench.reachable)


async def test_mail_is_answered_once_through_restarts_and_a_new_uidvalidity(bench):
    async with bench.connector():
        asked = [bench.write()]
        await bench.answers(1)
        await asyncio.to_thread(bench.server.dovecot.restart)
        asked.append(bench.write())
        await bench.answers(2)
    [before] = await bench.office.records(Mailbox)
    bench.server.dovecot.change_uidvalidity(at("wren"))
    asked.append(bench.write())
    async with bench.connector():
        replies = await bench.answers(3)
    [after] = await bench.office.records(Mailbox)
    assert after.cursor.validity != before.cursor.validity
    assert sorted(reply["In-Reply-To"] for reply in replies) == sorted(asked)
    assert len(await bench.office.records(Request, state="done")) == 3


async def test_workers_share_a_catch_all_mailbox(bench):
    await bench.office.spawn("finch", "Ops")
    await bench.bind("wren", "workers", catch_all=True)
    with refused("mailbox-taken"):
        await bench.bind("finch", "workers")
    await bench.bind("finch", "workers", catch_all=True)
    async with bench.connector():
        for name in ("wren", "nobody", "finch"):
            bench.write(to=name, box="workers")
        replies = await bench.answers(2)
    assert sorted(reply["From"].addresses[0].username for reply in replies) == ["finch", "wren"]


async def test_unreadable_and_oversize_mail_is_quarantined_and_holds_up_nothing(bench, monkeypatch):
    nested = b"".join(b"Content-Type: multipart/mixed; boundary=b%d\r\n\r\n--b%d\r\n" % (n, n) for n in range(60))
    bench.server.deliver(at("wren"), b"From: bo@acme.example\r\n" + nested + b"\r\nHello\r\n")
    monkeypatch.setattr(mail, "MAX_BYTES", 5000)
    bench.write(X_Padding="word " * 2000)
    bench.write()
    async with bench.connector():
        await bench.answers(1)
    deep, large = sorted(await bench.office.records(Quarantined), key=lambda each: each.uid)
    assert (deep.rule, large.rule) == ("mail-limit", "too-large")
    monkeypatch.undo()
    await bench.office.do(traffic.retry, large.id)
    async with bench.connector():
        assert len(await bench.answers(2)) == 2


async def test_the_cursor_stays_until_a_message_is_stored(bench, monkeypatch):
    reached = asyncio.Event()

    async def stuck(*_):
        reached.set()
        await asyncio.Event().wait()

    bench.write()
    monkeypatch.setattr(bench.office.gate.mail, "receive", stuck)
    async with bench.connector():
        await asyncio.wait_for(reached.wait(), 60)
    monkeypatch.undo()
    async with bench.connector():
        assert len(await bench.answers(1)) == 1


async def test_a_recipient_who_is_put_off_gets_it_later_and_the_others_get_it_once(bench):
    bench.server.refuse(at("cy"), "450 4.2.0 Try later", times=1)
    async with bench.connector():
        bench.write(Cc=at("cy"))
        [late] = await bench.answers(1, "cy")
    assert [each["Message-ID"] for each in bench.server.read(at("bo"))] == [late["Message-ID"]]


async def test_a_connection_lost_after_the_data_leads_to_a_resend_under_the_same_id(bench):
    async with bench.connector():
        await eventually(bench.reachable)
        bench.server.drop("after-data")
        bench.write()
        first, second = await bench.answers(2)
    assert first["Message-ID"] == second["Message-ID"]


@pytest.mark.parametrize(("stage", "arrived"), [("before-data", 0), ("after-data", 1)])
async def test_a_pause_cuts_a_send_that_is_under_way(bench, stage, arrived):
    office = bench.office
    async with bench.connector() as connector:
        await eventually(bench.reachable)
        stall = bench.server.stall(stage)
        bench.write()

        async def stalled():
            await office.work()
            return stall.reached.is_set()

        await eventually(stalled)
        worker = await office.do(kill_switch.pause, "wren", "")
        doubts = await halt_sends(
            office.catalog, kill_switch.Stopping([worker.id]), lambda _, permits: connector.cut(permits), None
        )
        assert await asyncio.to_thread(stall.hung_up.wait, 30)
        stall.release()
        await eventually(lambda: office.records(Outgoing, state="parked"))
        assert len(bench.server.read(at("bo"))) == arrived
        assert len(doubts) >= arrived
        await office.do(kill_switch.resume, "wren")
        assert len({each["Message-ID"] for each in await bench.answers(arrived + 1)}) == 1


async def test_a_permit_that_is_voided_on_its_way_is_never_used(bench, monkeypatch):
    office, granted, worked = bench.office, bench.office.gate.mail.next_permit, asyncio.Event()
    async with bench.connector() as connector:
        await eventually(bench.reachable)

        async def overtaken(bearer):
            if permit := await granted(bearer):
                await worked.wait()  # or the pause may refuse the worker's last look for work
                worker = await office.do(kill_switch.pause, "wren", "")
                await halt_sends(
                    office.catalog, kill_switch.Stopping([worker.id]), lambda _, permits: connector.cut(permits), None
                )
            return permit

        monkeypatch.setattr(office.gate.mail, "next_permit", overtaken)
        bench.write()
        await eventually(lambda: office.records(Request, state="waiting"))
        await office.work()
        worked.set()
        await eventually(lambda: office.records(Outgoing, state="parked"))
    assert bench.server.read(at("bo")) == []
