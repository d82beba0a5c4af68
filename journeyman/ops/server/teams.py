"""The server's part in Teams: setting up a bot, and passing what is posted to the right one."""

from typing import Any

from journeyman.graph.records.server import SERVER, Tenancy
from journeyman.graph.records.teams import TeamsBot
from journeyman.mailbox.teams import activities, bots
from journeyman.mailbox.teams.chat_messages import Press
from journeyman.mailbox.teams.package import Profile
from journeyman.mailbox.teams.tokens import bot_token
from journeyman.ops.server.service import Service
from journeyman.org.auth.session import Session
from journeyman.outcomes import Refused
from journeyman.oversight import teams_buttons
from journeyman.runtime.secrets import variable_for


async def set_bot(service: Service, session: Session, name: str, registration: bots.BotRegistration) -> Profile:
    """Give a worker its bot. The secret is tried first, so nobody can claim another's app, or break one that works."""
    bot = await session.read(bots.check, name, registration, service.cloud)
    given = registration.secret.get_secret_value() if registration.secret else None
    if not (secret := given or service.secrets.get(session.org, bot.id, bot.app_id)):
        remedy = f"Give `--secret-file`, or start the server with {variable_for(session.org, bot.app_id)} set."
        raise Refused("teams-secret", "The server has no secret for this app.", remedy)
    await bot_token(service.cloud, bot, secret).current()
    if await _org_of(service, bot.id) not in (None, session.org):
        raise bots.taken()
    if given:
        service.secrets.save(session.org, bot.id, given)
    return await session.write(bots.bind, name, registration, service.cloud)


async def remove_bot(service: Service, session: Session, name: str) -> None:
    service.secrets.discard(session.org, await session.write(bots.remove, name))


async def receive(service: Service, authorization: str, body: bytes) -> dict[str, Any]:
    """Pass an activity to its bot, and return the answer for Teams. The unverified body only chooses the connector."""
    bot = bots.id_for(activities.read(body).app_id)
    org = await _org_of(service, bot) if authorization else None
    if org is None:
        raise activities.not_from_teams()
    press = await service.bot(org, bot).receive(authorization, body)
    if press is None:
        return {}
    words = await _act_on(service, org, bot, press)
    return {"statusCode": 200, "type": "application/vnd.microsoft.activity.message", "value": words}


async def _act_on(service: Service, org: str, bot: str, press: Press) -> str:
    """Act on a pressed button. This bypasses the policy actor, so that a pause works while that is down."""
    try:
        pressed = await service.store.catalog(org).write(teams_buttons.press, bot, press)
    except Refused as refusal:
        service.audit.note(org, bot, "button.refuse", press.notice[:64], rule=refusal.rule)
        return refusal.without_commands
    doubts = await service.halt(org, pressed.stopping) if pressed.stopping else []
    return pressed.words + (" A message that was being sent may have arrived." if doubts else "")


async def _org_of(service: Service, bot: str) -> str | None:
    for org in await service.store.catalog(SERVER).read(lambda tx: tx.find(Tenancy)):
        if await service.store.catalog(org.id).read(lambda tx: tx.get(TeamsBot, bot)):
            return org.id
    return None
