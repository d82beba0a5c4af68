import asyncio
import threading

import pytest
import ray
from anyio import from_thread, to_thread

from journeyman.actors.remote import Remote
from journeyman.actors.shell import Shell
from journeyman.outcomes import Unavailable


async def test_a_stuck_actor_is_unavailable_only_to_calls_that_have_a_limit(monkeypatch):
    async def slowly(self, method, args):
        await asyncio.sleep(0.1)
        return method

    monkeypatch.setattr(Remote, "_call", slowly)
    actor = Remote("policy", {"search": 0.01})
    with pytest.raises(Unavailable, match="didn't answer"):
        await actor.search()
    assert await actor.reindex() == "reindex"


async def test_an_actor_is_found_while_transactions_hold_every_shared_thread(monkeypatch):
    monkeypatch.setattr(ray, "get_actor", lambda name, namespace: name)
    actor, threads = Remote("memory"), int(to_thread.current_default_thread_limiter().total_tokens)
    everyone = threading.Barrier(threads)

    def transaction():
        everyone.wait()
        return from_thread.run(actor._find)

    found = asyncio.gather(*(to_thread.run_sync(transaction, abandon_on_cancel=True) for _ in range(threads)))
    assert await asyncio.wait_for(found, 30) == ["memory"] * threads


async def test_the_pulse_of_an_actor_with_a_catalog_waits_while_it_can_do_no_work(office):
    shell = Shell.__new__(Shell)
    shell.store, shell.credential = office.store, await office.credential("extractor", "extractor")
    threads, stuck = to_thread.current_default_thread_limiter().total_tokens, threading.Event()
    work = asyncio.gather(*(to_thread.run_sync(stuck.wait) for _ in range(int(threads))))
    await asyncio.sleep(0.05)
    pulse = asyncio.ensure_future(shell.pulse())
    await asyncio.sleep(0.2)
    waited = not pulse.done()
    stuck.set()
    await asyncio.gather(work, pulse)
    assert waited
