"""The kill switch's second half: once workers are stopped in the catalog, nothing of theirs may still be leaving."""

import asyncio
from collections.abc import Awaitable, Callable

from journeyman.graph.records.conversations import Outgoing
from journeyman.graph.records.leases import Lease
from journeyman.graph.store import Catalog
from journeyman.org.workers.leases import lease_on
from journeyman.outcomes import Unavailable
from journeyman.oversight import kill_switch
from journeyman.oversight.kill_switch import Stopping, UncertainSend

GRACE = 0.4
CUT_LIMIT = 0.3

Cut = Callable[[str, list[Lease]], Awaitable[None]]
End = Callable[[str], Awaitable[None]]


async def halt_sends(catalog: Catalog, stopping: Stopping, cut: Cut, end: End) -> list[UncertainSend]:
    """Wait briefly for sends under way, then have their connectors `cut` them, and `end` one that won't.

    It needs no policy actor, so the switch works while that is down.
    """
    loop = asyncio.get_running_loop()
    deadline = loop.time() + GRACE
    while (sends := await catalog.read(kill_switch.under_way, stopping)) and loop.time() < deadline:  # noqa: ASYNC110
        await asyncio.sleep(0.02)
    if sends:
        await asyncio.gather(*(_stop(connector, sends, cut, end) for connector in {send.connector for send in sends}))
        await catalog.write(kill_switch.void, [lease_on(send) for send in sends])
    return await catalog.read(kill_switch.doubts, stopping, [send.id for send in sends])


async def _stop(connector: str, sends: list[Outgoing], cut: Cut, end: End) -> None:
    try:
        await asyncio.wait_for(
            cut(connector, [lease_on(send) for send in sends if send.connector == connector]), CUT_LIMIT
        )
    except (TimeoutError, Unavailable):
        await end(connector)
