"""Where Microsoft is. These are the server's settings, so that no org's admin can send a secret elsewhere."""

import asyncio
from dataclasses import dataclass
from typing import Self

import httpx2

from journeyman.mailbox.transport import wire
from journeyman.outcomes import Refused
from journeyman.settings import Settings

TIME_LIMIT = 10.0
"""Seconds that Microsoft has for one step."""


@dataclass(frozen=True)
class Cloud:
    login: str
    keys: str
    issuer: str
    services: tuple[str, ...]

    @classmethod
    def of(cls, settings: Settings) -> Self:
        services = tuple(settings.teams_services.split())
        for url in (settings.teams_login, settings.teams_keys, *services):
            if wire.safe_origin(url) is None:
                remedy = "Mend the `teams_` settings: each is https, or on loopback."
                raise Refused("teams-settings", f"{url!r} is not safe for Teams' tokens.", remedy)
        return cls(settings.teams_login.rstrip("/"), settings.teams_keys, settings.teams_issuer, services)

    @property
    def is_local(self) -> bool:
        return all(wire.is_loopback(httpx2.URL(url).host) for url in (self.login, self.keys, *self.services))

    def serves_at(self, url: str) -> bool:
        origin = wire.safe_origin(url)
        return origin is not None and origin in map(wire.safe_origin, self.services)

    async def client(self) -> httpx2.AsyncClient:
        # Loading certificates is slow, and a proxy must never see a loopback request, which may be unencrypted.
        return await asyncio.to_thread(
            lambda: httpx2.AsyncClient(verify=wire.https_context(None), timeout=TIME_LIMIT, trust_env=not self.is_local)
        )
