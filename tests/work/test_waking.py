"""Who is woken by a mail."""

import asyncio

from harness.office import refused
from journeyman.outcomes import Refused
from journeyman.work.gate.wakeups import Wakeups


async def test_a_mail_is_news_to_the_supervisor_only_when_its_worker_is_not_waiting(firm):
    _, bearer = await firm.worker_loop("wren")
    await firm.settle()
    waiting = asyncio.create_task(firm.gate.workers.claim_request(bearer, 30))
    while not firm.gate._wakeups._waiting:
        await asyncio.sleep(0.01)
    seen = await firm.gate.news(-1, 0)
    await firm.mail("bo", "wren", "When do we ship?")
    assert (await waiting).text == "When do we ship?"
    assert await firm.gate.news(-1, 0) == seen
    await firm.mail("bo", "wren", "And where to?")
    assert await firm.gate.news(-1, 0) != seen


async def test_a_caller_that_was_refused_no_longer_counts_as_waiting():
    async def look():
        raise Refused("credential", "Revoked.", "Sign in again.")

    wakeups = Wakeups()
    with refused("credential") as kept_with_its_frames:
        await wakeups.until("wren", look, 30)
    assert kept_with_its_frames
    assert not wakeups.wake("wren")
