"""All that touches the Bot Framework SDK. Microsoft no longer maintains it, and its successor replaces only this file.

The SDK checks tokens, and makes and reads the Bot Connector's calls. Its own networking is replaced: it fetches keys
and tokens on the event loop, misses a new key for a day, and sends from a thread that the kill switch couldn't stop.
"""

import asyncio
import logging
from types import SimpleNamespace
from typing import Any, Self, cast

import httpx2
from botbuilder.core import CardFactory, MessageFactory
from botbuilder.schema import Activity as SdkActivity
from botbuilder.schema import ChannelAccount, ConversationParameters, Entity
from botframework.connector.aio import ConnectorClient
from botframework.connector.auth import (
    BotFrameworkAuthenticationFactory,
    JwtTokenExtractor,
    PasswordServiceClientCredentialFactory,
)
from botframework.connector.bot_framework_sdk_client_async import BotFrameworkConnectorConfiguration
from jwt.algorithms import RSAAlgorithm
from msrest.exceptions import ClientException
from msrest.pipeline import Response
from msrest.pipeline.async_abc import AsyncHTTPSender, AsyncPipeline
from msrest.pipeline.universal import RawDeserializer
from msrest.universal_http import HTTPClientResponse

from journeyman.graph.records.teams import Chat, TeamsBot
from journeyman.logs import Safe
from journeyman.mailbox.teams import activities, failures
from journeyman.mailbox.teams.activities import Activity
from journeyman.mailbox.teams.chat_messages import ChatMember, ChatMessage
from journeyman.mailbox.teams.cloud import Cloud
from journeyman.mailbox.teams.failures import ChatFailure
from journeyman.mailbox.teams.keys import CHANNEL, Keyring
from journeyman.mailbox.teams.tokens import bot_token
from journeyman.mailbox.transport.tokens import KeptToken
from journeyman.outcomes import Refused, Unavailable

PAGE_SIZE = 500
MOST_PAGES = 200

log = logging.getLogger(__name__)


class Adapter:
    """One bot's calls to Teams, which raise ChatFailure when they fail."""

    def __init__(self, cloud: Cloud, bot: TeamsBot, secret: str) -> None:
        if not (bot.app_id and bot.tenant and secret):  # without an app ID, the SDK would let everyone in
            raise Refused("teams-app", "A bot needs an app ID, a tenant and a secret.", "Set the worker's bot again.")
        self._cloud = cloud
        self._bot = bot
        self._keyring = Keyring(cloud)
        self._token = bot_token(cloud, bot, secret)
        self._wire = _Wire(cloud, self._token)
        self._clients: dict[str, Any] = {}
        JwtTokenExtractor.metadataCache[cloud.keys] = _Keys(self._keyring)
        self._authentication = BotFrameworkAuthenticationFactory.create(
            to_bot_from_channel_open_id_metadata_url=cloud.keys,
            to_bot_from_emulator_open_id_metadata_url=cloud.keys,
            to_bot_from_channel_token_issuer=cloud.issuer,
            to_channel_from_bot_oauth_scope=cloud.issuer,
            to_channel_from_bot_login_url=cloud.login,
            oauth_url=cloud.login,
            credential_factory=PasswordServiceClientCredentialFactory(bot.app_id, secret, bot.tenant),
        )

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self._wire.__aexit__()

    async def verify(self, authorization: str, body: bytes) -> Activity:
        activity = activities.read(body)
        try:
            shown = SdkActivity(channel_id=activity.channel, service_url=activity.service_url)
            claims = (await self._authentication.authenticate_request(shown, authorization)).claims_identity.claims
        except Unavailable:
            raise
        except Exception as error:  # the SDK rejects with errors of many types, down to a bare Exception
            log.warning(
                "A request for bot %s had a bad token (%s).", Safe(self._bot.app_id), Safe(type(error).__name__)
            )
            raise activities.not_from_teams() from error
        # The SDK also takes tokens of skills and of its emulator, and ones that never expire. It ignores the tenant.
        tenants = {each.lower() for each in (activity.tenant, activity.chat_tenant) if each}
        checks = {
            "issuer": claims.get("iss") == self._cloud.issuer,
            "audience": claims.get("aud") == self._bot.app_id == activity.app_id,
            "expiry": "exp" in claims,
            "channel": activity.channel == CHANNEL,
            "tenant": tenants == {self._bot.tenant},
            "service URL": claims.get("serviceurl") == activity.service_url
            and self._cloud.serves_at(activity.service_url),
        }
        if wrong := [name for name, passed in checks.items() if not passed]:
            log.warning("A request for bot %s had the wrong %s.", Safe(self._bot.app_id), Safe(" and ".join(wrong)))
            raise activities.not_from_teams()
        return activity

    async def check(self) -> None:
        """Get a new token and the signing keys, or raise why not."""
        self._token.drop()
        await self._token.current()
        await self._keyring.refresh()

    async def roster(self, chat: Chat) -> list[ChatMember]:
        """List all of a chat's members, or fail. A thread is read by its whole channel."""
        room, members, more = (chat.ref or "").partition(";messageid=")[0], [], None
        for _ in range(MOST_PAGES):
            page = await self._call(chat, "get_teams_conversation_paged_members", room, PAGE_SIZE, more)
            if page is None or page.members is None:
                break
            members += [_member(each) for each in page.members]
            if not (more := page.continuation_token):
                if members:
                    return members
                break
        raise ChatFailure("later", "Teams gave a roster that is empty or incomplete.")

    async def open(self, chat: Chat) -> str:
        """Open a one-to-one chat, and return Teams' ID for it."""
        parameters = ConversationParameters(
            is_group=False,
            bot=ChannelAccount(id=f"28:{self._bot.app_id}"),
            members=[ChannelAccount(id=chat.member)],
            tenant_id=self._bot.tenant,
            channel_data={"tenant": {"id": self._bot.tenant}},
        )
        opened = await self._call(chat, "create_conversation", parameters)
        if not (opened and opened.id):
            raise ChatFailure("later", "Teams did not name the chat that it opened.")
        return str(opened.id)

    async def show_typing(self, chat: Chat) -> None:
        await self._send(chat, SdkActivity(type="typing"))

    async def send(self, chat: Chat, message: ChatMessage) -> None:
        if message.card:
            activity = MessageFactory.attachment(CardFactory.adaptive_card(message.card))
        else:
            activity = MessageFactory.text(message.markup)
            activity.text_format = "xml"
        activity.entities = [_Label(message.label)] if message.label else None
        await self._send(chat, activity)

    async def _send(self, chat: Chat, activity: Any) -> None:
        activity.from_property = ChannelAccount(id=f"28:{self._bot.app_id}")
        await self._call(chat, "send_to_conversation", chat.ref, activity)

    async def _call(self, chat: Chat, operation: str, *arguments: object) -> Any:
        if not self._cloud.serves_at(chat.service_url):
            raise ChatFailure("later", "The chat's service URL is no longer among `teams_services`.")
        if chat.service_url not in self._clients:
            self._clients[chat.service_url] = await asyncio.to_thread(self._client, chat.service_url)
        try:
            return await getattr(self._clients[chat.service_url].conversations, operation)(*arguments)
        except (ClientException, ValueError) as error:
            raise ChatFailure("unknown", f"Teams' answer can't be read ({type(error).__name__}).") from error

    def _client(self, service_url: str) -> Any:
        """Build the SDK's client. This is slow, as the SDK looks up the platform's name."""
        pipeline: Any = AsyncPipeline([RawDeserializer()], self._wire)
        configuration = BotFrameworkConnectorConfiguration(self._token, service_url, pipeline_type=lambda _: pipeline)
        return ConnectorClient(self._token, custom_configuration=configuration)


def _member(account: Any) -> ChatMember:
    fields = ("id", "aad_object_id", "email", "user_principal_name", "tenant_id", "user_role")
    id, *rest = (getattr(account, field, None) or "" for field in fields)
    return ChatMember(id, *(each.lower() for each in rest))


class _Label(Entity):  # type: ignore[misc]
    """The AI label as an entity. The SDK sends only the fields that an entity's class lists."""

    _attribute_map = {
        "type": {"key": "type", "type": "str"},
        "kind": {"key": "@type", "type": "str"},
        "context": {"key": "@context", "type": "str"},
        "marks": {"key": "additionalType", "type": "[str]"},
        "citation": {"key": "citation", "type": "[object]"},
    }

    def __init__(self, fields: dict[str, Any] | None = None) -> None:
        super().__init__()
        for name, field in self._attribute_map.items():
            setattr(self, name, (fields or {}).get(field["key"]))


class _Keys:
    """Takes the place of the SDK's key cache."""

    def __init__(self, keyring: Keyring) -> None:
        self._keyring = keyring

    async def get(self, key_id: object) -> SimpleNamespace:
        if not (isinstance(key_id, str) and (key := await self._keyring.find(key_id))):
            raise PermissionError("Teams has no such key.")
        return SimpleNamespace(public_key=RSAAlgorithm.from_jwk(key), endorsements=key["endorsements"])


class _Wire(AsyncHTTPSender[Any, Any]):
    """Carries the SDK's requests. Cancelling one closes its connection."""

    def __init__(self, cloud: Cloud, token: KeptToken) -> None:
        self._cloud = cloud
        self._token = token
        self._client: httpx2.AsyncClient | None = None
        self._opening = asyncio.Lock()

    async def __aexit__(self, *_: object) -> None:
        if self._client:
            await self._client.aclose()

    async def send(self, request: Any, **_: Any) -> Any:
        async with self._opening:
            client = self._client = self._client or await self._cloud.client()
        made = request.http_request
        try:
            headers = {**made.headers, "Authorization": f"Bearer {await self._token.current()}"}
            response = await client.request(made.method, made.url, headers=headers, content=made.data)
        except (Refused, Unavailable) as no_token:
            raise ChatFailure("later", str(no_token)) from no_token
        except httpx2.HTTPError as error:
            raise failures.of_error(error) from error
        if response.status_code == 401:
            self._token.drop()
        if not response.is_success:
            raise failures.of_response(response)
        return Response(request, _Answer(made, response))


class _Answer(HTTPClientResponse):
    def __init__(self, request: Any, response: httpx2.Response) -> None:
        super().__init__(request, response)
        self.status_code, self.headers = response.status_code, response.headers

    def body(self) -> bytes:
        return cast(bytes, self.internal_response.content)
