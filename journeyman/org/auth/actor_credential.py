"""An actor's own credential, which renews itself."""

import asyncio
import logging
from collections.abc import Awaitable, Callable

from journeyman.org.auth.credentials import ACTOR_LIFETIME, Bearer
from journeyman.outcomes import Unavailable

log = logging.getLogger(__name__)


class ActorCredential:
    def __init__(self, token: str | Bearer) -> None:
        self.bearer = Bearer(token) if isinstance(token, str) else token

    async def keep_fresh(self, renew: Callable[[Bearer], Awaitable[str]], every: float | None = None) -> None:
        """Keep renewing the credential until that is refused, which ends the actor."""
        while True:
            await asyncio.sleep(every or ACTOR_LIFETIME.total_seconds() / 5)
            try:
                self.bearer = Bearer(await renew(self.bearer))
            except Unavailable as outage:
                log.warning("Could not renew a credential yet: %s", outage)
