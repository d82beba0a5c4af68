"""The Bot Connector's signing keys, which it may change at any time."""

import asyncio
import logging
import time
from typing import Any

import httpx2

from journeyman.mailbox.teams.cloud import Cloud
from journeyman.mailbox.transport.wire import safe_origin
from journeyman.outcomes import Unavailable

CHANNEL = "msteams"
FRESH_FOR = 3600.0
USABLE_FOR = 24 * 3600.0
"""While they can't be fetched, keys up to this old are still believed."""
LEAST_GAP = 3.0
"""Anyone can name an unknown key, so fetches are spaced. Requests wait for the next, and share it."""

log = logging.getLogger(__name__)


class Keyring:
    def __init__(self, cloud: Cloud) -> None:
        self._cloud = cloud
        self._keys: dict[str, dict[str, Any]] = {}
        self._fetched = self._tried = float("-inf")
        self._outage: str | None = None
        self._fetching = asyncio.Lock()

    async def find(self, key_id: str) -> dict[str, Any] | None:
        """Return a signing key as a JWK, or None if Teams has no such key."""
        if key_id not in self._keys or self._age > FRESH_FOR:
            try:
                await self.refresh()
            except Unavailable as outage:
                if key_id not in self._keys or self._age > USABLE_FOR:
                    raise
                log.warning("Going on with older keys. %s", outage)
        return self._keys.get(key_id)

    async def refresh(self) -> None:
        asked = time.monotonic()
        async with self._fetching:
            if self._tried < asked:
                await asyncio.sleep(max(self._tried + LEAST_GAP - time.monotonic(), 0))
                self._tried = time.monotonic()
                try:
                    self._keys, self._fetched, self._outage = await self._fetch(), self._tried, None
                except (httpx2.HTTPError, ValueError, LookupError, TypeError, AttributeError) as error:
                    self._outage = f"Teams' signing keys can't be had from {self._cloud.keys} ({type(error).__name__})."
            if self._outage:
                raise Unavailable(self._outage)

    @property
    def _age(self) -> float:
        return time.monotonic() - self._fetched

    async def _fetch(self) -> dict[str, dict[str, Any]]:
        async with await self._cloud.client() as client:
            url = (await client.get(self._cloud.keys)).raise_for_status().json()["jwks_uri"]
            if safe_origin(url) is None:
                raise ValueError("The keys would come unencrypted.")
            keys = (await client.get(url)).raise_for_status().json()["keys"]
        return {key["kid"]: key for key in keys if CHANNEL in (key.get("endorsements") or ())}
