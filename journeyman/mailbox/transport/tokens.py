"""Access tokens, from Microsoft Entra and from Google."""

import asyncio
import json
import re
import time
from collections.abc import Awaitable, Callable
from contextlib import suppress
from typing import Any, Literal, NamedTuple

import httpx2
from authlib.integrations.httpx_client import AsyncAssertionClient, AsyncOAuth2Client, OAuthError
from joserfc.errors import JoseError
from joserfc.jwk import RSAKey
from pydantic import BaseModel, Field

from journeyman import destinations
from journeyman.graph.records.account import Account
from journeyman.mailbox.transport import wire
from journeyman.outcomes import Refused, Unavailable

GOOGLE_URL = "https://oauth2.googleapis.com/token"
GOOGLE_SCOPE = "https://mail.google.com/"
MICROSOFT_URL = "https://login.microsoftonline.com/{tenant}/oauth2/v2.0/token"
MICROSOFT_SCOPE = "https://outlook.office365.com/.default"
# A national cloud has its own Exchange, and so its own scope. Its token host tells which.
NATIONAL_SCOPES = {
    "login.microsoftonline.us": "https://outlook.office365.us/.default",
    "login.chinacloudapi.cn": "https://partner.outlook.cn/.default",
    "login.partner.microsoftonline.cn": "https://partner.outlook.cn/.default",
}
REMEDIES = {
    "microsoft": "Check the tenant, the client ID, and that the client secret has not expired.",
    "google": f"Check that the key is live, and that an admin has delegated {GOOGLE_SCOPE} to its client ID.",
}
RENEW_EARLY = 120.0
"""Seconds before its end at which a token is no longer used."""


class TokenResponse(BaseModel):
    access_token: str = Field(pattern=r"^[!-~]+$", repr=False)
    expires_in: float = Field(default=300, ge=0)


class TokenRequest(NamedTuple):
    provider: Literal["microsoft", "google"]
    url: str
    scope: str
    subject: str
    """Microsoft's client ID, or the Google user to act as."""
    secret: str


class KeptToken:
    """An access token, fetched again when it runs out or is dropped. Callers that wait share one fetch."""

    def __init__(self, obtain: Callable[[], Awaitable[TokenResponse]]) -> None:
        self._obtain, self._token, self._renew_at = obtain, "", 0.0
        self._fetching = asyncio.Lock()

    async def current(self) -> str:
        async with self._fetching:
            # The wall clock, because the monotonic one stands still while a machine sleeps.
            if (now := time.time()) >= self._renew_at:
                grant = await self._obtain()
                self._token, self._renew_at = grant.access_token, now + grant.expires_in - RENEW_EARLY
            return self._token

    def drop(self, rejected: str | None = None) -> None:
        """Drop the token. With `rejected`, do so only if that one has not been replaced yet."""
        if rejected in (None, self._token):
            self._renew_at = 0.0


def xoauth2(user: str, token: str) -> str:
    return f"user={user}\x01auth=Bearer {token}\x01\x01"


def token_request(account: Account, secret: str) -> TokenRequest:
    if account.auth == "google":
        return TokenRequest("google", account.token_url or GOOGLE_URL, GOOGLE_SCOPE, account.login, secret)
    url = account.token_url or MICROSOFT_URL.format(tenant=account.tenant)
    scope = NATIONAL_SCOPES.get(httpx2.URL(url).host, MICROSOFT_SCOPE)
    return TokenRequest("microsoft", url, scope, account.client_id or "", secret)


async def obtain(account: Account, secret: str) -> TokenResponse:
    return await redeem(token_request(account, secret), account.ca, "mail-token", REMEDIES[account.auth])


async def redeem(request: TokenRequest, ca: str | None, rule: str, remedy: str) -> TokenResponse:
    host = httpx2.URL(request.url).host

    async def check_status(response: httpx2.Response) -> None:
        if response.is_server_error or response.status_code in (408, 429):
            raise Unavailable(f"{host} can't issue a token now (HTTP {response.status_code}).")
        if not response.is_success:
            await response.aread()
            raise Refused(rule, f"{host} refused to issue a token ({_reason(response)}).", remedy)

    options = {
        # Loading the system's certificates, or an RSA key, takes long enough to stall other connections.
        "verify": await asyncio.to_thread(wire.https_context, ca),
        "timeout": None,
        "trust_env": not wire.is_loopback(host),  # a proxy must never see a request that may be unencrypted
        "event_hooks": {"request": [destinations.guard], "response": [check_status]},
    }
    try:
        async with asyncio.timeout(wire.TIME_LIMIT):
            grant = _jwt_bearer if request.provider == "google" else _client_credentials
            return TokenResponse.model_validate(await grant(request, options))
    except (httpx2.HTTPError, OSError) as error:
        if "CERTIFICATE_VERIFY_FAILED" in str(error):
            raise Refused(
                "trusted-certificate",
                f"The certificate of {host} is not trusted.",
                "Check the token URL, and give the account its authority's certificate if private.",
            ) from None
        raise Unavailable(f"No token could be fetched from {host} ({type(error).__name__}).") from None
    except (OAuthError, ValueError, TypeError, OverflowError):
        raise Unavailable(f"{host} answered with something other than a token.") from None


async def _client_credentials(request: TokenRequest, options: dict[str, Any]) -> Any:
    async with AsyncOAuth2Client(request.subject, request.secret, "client_secret_post", **options) as client:
        return await client.fetch_token(request.url, grant_type="client_credentials", scope=request.scope)


async def _jwt_bearer(request: TokenRequest, options: dict[str, Any]) -> Any:
    signing = await asyncio.to_thread(_service_account, request.secret)
    assertion = {"subject": request.subject, "claims": {"scope": request.scope}, "expires_in": 600}
    async with AsyncAssertionClient(request.url, **signing, **assertion, **options) as client:
        return await client.refresh_token()


def _service_account(key_file: str) -> dict[str, Any]:
    # The key file's own `token_uri` is passed over: only the account says where a request goes.
    with suppress(ValueError, KeyError, TypeError, JoseError):
        fields = json.loads(key_file)
        key, key_id = RSAKey.import_key(fields["private_key"]), fields["private_key_id"]
        if key.is_private and isinstance(key_id, str):
            return {"issuer": fields["client_email"], "key": key, "header": {"alg": "RS256", "kid": key_id}}
    raise Refused(
        "mail-secret",
        "The secret is not a Google service account's key.",
        "Give the whole JSON key file, as the Cloud console made it.",
    )


def _reason(response: httpx2.Response) -> str:
    """Return a failure's codes alone, since its description may repeat what was sent."""
    found = (re.search(pattern, response.text) for pattern in (r'"error"\s*:\s*"([a-z_]{1,40})"', r"(AADSTS\d+)"))
    return ", ".join([f"HTTP {response.status_code}", *(match[1] for match in found if match)])
