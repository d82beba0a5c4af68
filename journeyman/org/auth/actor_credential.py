"""An actor's own credential, which renews itself."""

import asyncio
import logging
import time
from collections.abc import Awaitable, Callable
from typing import TypeVar

from journeyman.org.auth.credentials import ACTOR_LIFETIME, Bearer
from journeyman.outcomes import Unavailable
from journeyman.retry import retry_until_available

R = TypeVar("R")

RENEW_EVERY = ACTOR_LIFETIME.total_seconds() / 5
LONGEST_WAIT = RENEW_EVERY / 2
"""At the gate, with one token. A token is refused after the second renewal."""

log = logging.getLogger(__name__)


class ActorCredential:
    def __init__(self, token: str | Bearer) -> None:
        self.bearer = Bearer(token) if isinstance(token, str) else token

    async def wait_for_work(self, claim: Callable[[Bearer, float], Awaitable[R]], seconds: float) -> R:
        """Return what `claim` gives, or its empty result after so long. Each of its waits has the newest token."""
        deadline = time.monotonic() + seconds
        while True:
            work = await retry_until_available(
                lambda: claim(self.bearer, min(max(deadline - time.monotonic(), 0), LONGEST_WAIT))
            )
            if work or time.monotonic() >= deadline:
                return work

    async def keep_fresh(self, renew: Callable[[Bearer], Awaitable[str]], every: float | None = None) -> None:
        """Keep renewing the credential until that is refused, which ends the actor."""
        while True:
            await asyncio.sleep(every or RENEW_EVERY)
            try:
                self.bearer = Bearer(await renew(self.bearer))
            except Unavailable as outage:
                log.warning("Could not renew a credential yet: %s", outage)
