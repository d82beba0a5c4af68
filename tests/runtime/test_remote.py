import asyncio

import pytest

from journeyman.actors.remote import Remote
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
