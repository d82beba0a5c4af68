"""Who is woken by a commit. The sweep is put off, so nothing here is found by looking again."""

import asyncio
from datetime import timedelta

import pytest

from harness.agent_scripts import TRAIN
from journeyman import clock
from journeyman.actors.news import Item
from journeyman.graph import watches
from journeyman.graph.records.conversations import Outgoing, Request
from journeyman.graph.records.mail import POST_OFFICE
from journeyman.graph.watches import Watch
from journeyman.org.auth import actor_credential
from journeyman.runtime import wanted_actors


@pytest.fixture(autouse=True)
def _no_sweep(monkeypatch):
    monkeypatch.setattr(watches, "SWEEP", 100.0)


async def waiting(firm, call):
    """Returns once the call has looked, and found nothing."""
    before, task = len(firm.gate.wakeups._waiting), asyncio.create_task(call)
    while len(firm.gate.wakeups._waiting) == before:
        await asyncio.sleep(0.01)
    await asyncio.sleep(0.05)
    assert not task.done()
    return asyncio.wait_for(task, 50)


async def test_a_mail_wakes_its_worker_and_the_reply_its_connector(firm):
    loop, worker = await firm.worker_loop("wren")
    await firm.settle()
    claim = await waiting(firm, firm.gate.workers.claim_request(worker, 100))
    outgoing = await waiting(
        firm, firm.gate.mail.has_outgoing((await firm.credential("connector", POST_OFFICE)).bearer, 100)
    )
    await firm.mail("bo", "wren", TRAIN)
    brief = await claim
    await loop.hand_in(brief, await loop.draft(brief))
    assert await outgoing


async def test_work_that_falls_due_before_the_next_sweep_is_taken_up_then(firm):
    await firm.settle()
    await firm.mail("bo", "wren", TRAIN)
    await firm.work()
    [reply] = await firm.records(Outgoing, state="queued")
    await firm.catalog.write(lambda tx: tx.put(reply.but(due=clock.real_now() + timedelta(seconds=0.5))))
    connector = (await firm.credential("connector", POST_OFFICE)).bearer
    assert await asyncio.wait_for(firm.gate.mail.has_outgoing(connector, 100), 50)


async def test_a_commit_wakes_only_those_whom_it_concerns(firm):
    pip, commits = await firm.spawn("pip", "Ops"), []
    firm.store.on_commit(lambda _, commit: commits.append(commit))
    await firm.mail("bo", "pip", TRAIN)
    assert Watch(Request, worker=pip.id).is_met_by(commits[-1])
    assert not Watch(Request, worker="wk_other").is_met_by(commits[-1])


async def test_a_reply_is_routine_news_that_names_its_worker_and_a_new_worker_is_not(firm):
    news = []
    firm.store.on_commit(lambda _, commit: news.append(Item.of_a_gate(commit)))
    pip = await firm.spawn("pip", "Ops")
    assert not news[0].is_routine
    await firm.settle()
    news.clear()
    await firm.mail("bo", "pip", TRAIN)
    assert pip.id in news[-1].workers
    await firm.work()
    assert all(each.is_routine for each in news)


async def test_an_actor_that_waits_for_work_goes_on_with_its_renewed_token(monkeypatch):
    monkeypatch.setattr(actor_credential, "LONGEST_WAIT", 1.0)
    credential, asked = actor_credential.ActorCredential(0), []

    async def claim(bearer, wait):
        asked.append((bearer, wait))
        credential.bearer += 1
        return "work" if bearer == 2 else None

    assert await credential.wait_for_work(claim, 300) == "work"
    assert asked == [(0, 1), (1, 1), (2, 1)]
    assert await credential.wait_for_work(claim, 0) is None


async def test_scale_out_wants_an_orgs_gate_only_while_it_has_work(firm):
    async def is_wanted(**asked):
        return any(each.kind == "policy" for each in await firm.catalog.read(wanted_actors.wanted, **asked))

    await firm.settle()
    assert not await is_wanted() and await is_wanted(gate_is_asked_for=True)
    await firm.mail("bo", "wren", TRAIN)
    assert await is_wanted()
    await firm.work()
    assert await is_wanted(), "the reply has yet to be sent"
    await firm.send()
    assert not await is_wanted()
