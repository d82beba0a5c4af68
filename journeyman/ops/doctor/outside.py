"""The syncing connectors and the tool servers."""

import asyncio
import time

from journeyman.connectors.tool_server import list_tools
from journeyman.graph.records.tools import ToolServer
from journeyman.memory.feeds import managing, overview
from journeyman.memory.feeds.overview import SyncView
from journeyman.ops.doctor.findings import Finding, failed, ok, untested
from journeyman.ops.server.service import Service
from journeyman.org.auth.session import Session
from journeyman.org.workers import tools
from journeyman.outcomes import Refused, Unavailable

LOOK_EVERY = 0.5


async def connectors(service: Service, session: Session, wait: float) -> list[Finding]:
    """Ask each connector for a round, which tries its actor, its secret and its platform's permissions."""
    if not await session.write(managing.ask_for_round, None):
        return []
    deadline = time.monotonic() + wait
    while True:
        found = await session.read(overview.listing, service.connector_actors(session.org).faults)
        if time.monotonic() >= deadline or not any(each.in_round and not each.stalled for each in found):
            return [_round(each) for each in found]
        await asyncio.sleep(min(LOOK_EVERY, wait))


def _round(sync: SyncView) -> Finding:
    part = f"{sync.platform} connector {sync.name}"
    if sync.failed:
        mend = "Rounds go on by themselves. To replace its secret, repeat its `journeyman connector add`."
        return failed(part, " ".join(sync.faults), mend)
    if sync.in_round:
        return untested(part, "Its round is not over.", "Follow it with `journeyman connector sync --wait`.")
    return ok(part, "It made a whole round.")


async def tool_servers(service: Service, session: Session) -> list[Finding]:
    servers = await session.read(tools.servers)
    return list(await asyncio.gather(*(_listing(service, session.org, each) for each in servers)))


async def _listing(service: Service, org: str, server: ToolServer) -> Finding:
    """Have a tool server list its tools. None is called, since one may change things."""
    part = f"tool server {server.name}"
    try:
        offered = await list_tools(server.url, service.secrets.get(org, server.id, server.url))
    except (Refused, Unavailable) as fault:
        return failed(part, fault, "Start it, or give its new address with `journeyman tool register`.")
    if gone := {each.name for each in server.tools} - {each.name for each in offered}:
        mend = "Repeat its `journeyman tool register`, and revoke any grant of those."
        return failed(part, f"It no longer offers {', '.join(sorted(gone))}.", mend)
    return ok(part, "It listed its tools.")
