"""The examination of a running server. Each part is tried by the actor that uses it."""

import asyncio

from journeyman.graph.records.org import ORG, Org
from journeyman.graph.records.teams import Chat, Heard, TeamsBot
from journeyman.graph.records.workers import Worker
from journeyman.graph.store import Between, Transaction
from journeyman.ops.doctor import chat_model, mail, outside
from journeyman.ops.doctor.findings import DoctorReport, Finding, failed, ok, report, untested
from journeyman.ops.doctor.unserved import MEND_CATALOG
from journeyman.ops.server.service import Service
from journeyman.org.audit import audit
from journeyman.org.auth.session import Session
from journeyman.outcomes import Refused, Unavailable
from journeyman.policy.authority import Caller, is_admin
from journeyman.policy.verdict import enforce


async def examine(service: Service, session: Session, wait: float) -> DoctorReport:
    """Examine a running server. `wait` is how long mail has to come back, and connectors have for a round."""
    try:
        await session.write(_sign_in_the_log)
    except Unavailable as outage:
        return report([failed("catalog", outage, MEND_CATALOG)])
    bots = await session.read(_bots)
    parts = await asyncio.gather(
        _search(service, session),
        chat_model.examine(service, session),
        mail.examine(service, session, wait),
        outside.connectors(service, session, wait),
        outside.tool_servers(service, session),
        session.read(_links, service.settings.public_url),
        *(_teams(service, session, bot, name) for bot, name in bots),
    )
    return report([ok("catalog", "It was written to and read."), *(each for part in parts for each in part)])


def _sign_in_the_log(tx: Transaction, caller: Caller) -> None:
    enforce(is_admin(caller))
    audit.record(tx, caller.id, "doctor.run", caller.id)


async def _search(service: Service, session: Session) -> list[Finding]:
    """Try a search, which passes the policy actor, the memory actor, the embedder and the index."""
    try:
        await service.gate.search(session.bearer, "a test of the index", 1)
    except (Refused, Unavailable) as fault:
        mend = "See `journeyman status`, and check `index` and `index_key`. `journeyman reindex` rebuilds it."
        return [failed("index", fault, mend), untested("embedder", "No search could be made.", "Mend the index.")]
    index = ok("index", "It answered a search.")
    if not service.settings.embedder:
        unset = "None is set, so search is by keyword, and no answer is given as sure."
        return [index, untested("embedder", unset, "Set `embedder` to add meaning.")]
    fetch = "Run `journeyman model fetch`, and restart."
    if because := service.keywords_only_because:
        return [index, failed("embedder", f"{because} Search is by keyword, and no answer is given as sure.", fetch)]
    embedder = ok("embedder", f"{service.settings.embedder} embedded the query.")
    if because := service.no_reader_because:
        return [index, embedder, failed("reader", f"{because} No answer is given as sure.", fetch)]
    return [index, embedder]


def _links(tx: Transaction, caller: Caller, public_url: str) -> list[Finding]:
    if public_url or tx.need(Org, ORG).trial:
        return []
    mend = "Set `public_url` to where people reach the console. Then restart."
    return [untested("links", "Replies and notices have no links to the console.", mend)]


def _bots(tx: Transaction, caller: Caller) -> list[tuple[TeamsBot, str]]:
    return [(bot, tx.need(Worker, bot.worker).name) for bot in tx.find(TeamsBot)]


async def _teams(service: Service, session: Session, bot: TeamsBot, name: str) -> list[Finding]:
    part = f"Teams token of {name}"
    try:
        await service.bot(session.org, bot.id).check()
        token = ok(part, "Microsoft issued one, and its signing keys were fetched.")
    except (Refused, Unavailable) as fault:
        token = failed(part, fault, "See `journeyman status`, and let the server reach the hosts in `teams_` settings.")
    return [token, await session.read(_chats, bot, f"Teams chats of {name}")]


def _chats(tx: Transaction, caller: Caller, bot: TeamsBot, part: str) -> Finding:
    if stuck := [chat for chat in tx.find(Chat, bot=bot.id, resume_at=Between()) if chat.fault]:
        mend = "They are tried again by themselves. If it lasts, check that the app is still installed there."
        return failed(part, f"{len(stuck)} are waiting. {stuck[0].fault}", mend)
    if tx.find(Heard, bot=bot.id, limit=1):
        return ok(part, "Verified messages have arrived.")
    mend = "Write to it in Teams. If none arrives, check that its messaging endpoint leads to /teams/messages here."
    return untested(part, "No message has arrived yet.", mend)
