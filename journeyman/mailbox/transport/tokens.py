"""Access tokens, from Microsoft Entra and from Google."""

import asyncio
import json
import re
import time
from collections.abc import Awaitable, Callable
from typing import NamedTuple

import httpx2
from joserfc import jwt
from joserfc.errors import JoseError
from joserfc.jwk import RSAKey
from pydantic import BaseModel, Field, ValidationError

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
    url: str
    form: dict[str, str]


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
        """With `rejected`, only if that one has not been replaced yet."""
        if rejected in (None, self._token):
            self._renew_at = 0.0


def xoauth2(user: str, token: str) -> str:
    return f"user={user}\x01auth=Bearer {token}\x01\x01"


def token_request(account: Account, secret: str) -> TokenRequest:
    if account.auth == "google":
        return google_request(account.login, secret, account.token_url or GOOGLE_URL, GOOGLE_SCOPE)
    url = account.token_url or MICROSOFT_URL.format(tenant=account.tenant)
    scope = NATIONAL_SCOPES.get(httpx2.URL(url).host, MICROSOFT_SCOPE)
    return microsoft_request(account.client_id or "", secret, url, scope)


def microsoft_request(client_id: str, secret: str, url: str, scope: str) -> TokenRequest:
    form = {"grant_type": "client_credentials", "client_id": client_id, "client_secret": secret, "scope": scope}
    return TokenRequest(url, form)


def google_request(user: str, key_file: str, url: str, scope: str) -> TokenRequest:
    assertion = _google_assertion(user, key_file, url, scope)
    return TokenRequest(url, {"grant_type": "urn:ietf:params:oauth:grant-type:jwt-bearer", "assertion": assertion})


async def obtain(account: Account, secret: str) -> TokenResponse:
    # Loading an RSA key and the system's certificates takes long enough to stall other connections.
    request = await asyncio.to_thread(token_request, account, secret)
    return await redeem(request, account.ca, "mail-token", REMEDIES[account.auth])


async def redeem(request: TokenRequest, ca: str | None, rule: str, remedy: str) -> TokenResponse:
    url, form = request
    context = await asyncio.to_thread(wire.https_context, ca)
    host = httpx2.URL(url).host
    try:
        async with (
            asyncio.timeout(wire.TIME_LIMIT),
            # A proxy must never see a loopback request, which may be unencrypted.
            httpx2.AsyncClient(
                verify=context,
                timeout=None,
                trust_env=not wire.is_loopback(host),
                event_hooks={"request": [destinations.guard]},
            ) as client,
        ):
            response = await client.post(url, data=form)
    except (httpx2.HTTPError, OSError) as error:
        if "CERTIFICATE_VERIFY_FAILED" in str(error):
            raise Refused(
                "trusted-certificate",
                f"The certificate of {host} is not trusted.",
                "Check the token URL, and give the account its authority's certificate if private.",
            ) from None
        raise Unavailable(f"No token could be fetched from {host} ({type(error).__name__}).") from None
    if response.is_server_error or response.status_code in (408, 429):
        raise Unavailable(f"{host} can't issue a token now (HTTP {response.status_code}).")
    if not response.is_success:
        raise Refused(rule, f"{host} refused to issue a token ({_reason(response)}).", remedy)
    try:
        return TokenResponse.model_validate_json(response.content)
    except ValidationError:
        raise Unavailable(f"{host} answered with something other than a token.") from None


def _google_assertion(mailbox: str, key_file: str, audience: str, scope: str) -> str:
    # The key file's own `token_uri` is passed over: only the account says where a request goes.
    try:
        fields = json.loads(key_file)
        header = {"alg": "RS256", "kid": fields["private_key_id"]}
        now = int(time.time())
        claims = {"iss": fields["client_email"], "sub": mailbox, "scope": scope, "aud": audience}
        return jwt.encode(header, claims | {"iat": now, "exp": now + 600}, RSAKey.import_key(fields["private_key"]))
    except (ValueError, KeyError, TypeError, JoseError):
        raise Refused(
            "mail-secret",
            "The secret is not a Google service account's key.",
            "Give the whole JSON key file, as the Cloud console made it.",
        ) from None


def _reason(response: httpx2.Response) -> str:
    """The codes alone, since a description may repeat what it was sent."""
    found = (re.search(pattern, response.text) for pattern in (r'"error"\s*:\s*"([a-z_]{1,40})"', r"(AADSTS\d+)"))
    return ", ".join([f"HTTP {response.status_code}", *(match[1] for match in found if match)])
