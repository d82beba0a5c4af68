"""The token with which a bot speaks to the Bot Connector."""

from journeyman.graph.records.teams import TeamsBot
from journeyman.mailbox.teams.cloud import Cloud
from journeyman.mailbox.transport.tokens import KeptToken, TokenRequest, redeem

_REMEDY = "Check the tenant, the app ID and that the secret has not expired. Then run `journeyman worker teams set`."


def bot_token(cloud: Cloud, bot: TeamsBot, secret: str) -> KeptToken:
    url = f"{cloud.login}/{bot.tenant}/oauth2/v2.0/token"
    request = TokenRequest("microsoft", url, f"{cloud.issuer}/.default", bot.app_id, secret)
    return KeptToken(lambda: redeem(request, None, "teams-token", _REMEDY))
