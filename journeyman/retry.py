"""Waiting out an outage."""

import logging
from collections.abc import Awaitable, Callable
from typing import Any, TypeVar

from tenacity import AsyncRetrying, RetryCallState, retry_if_exception_type, wait_exponential, wait_random

from journeyman.outcomes import Unavailable

R = TypeVar("R")
log = logging.getLogger(__name__)


async def retry_until_available(call: Callable[[], Awaitable[R]]) -> R:
    """Try until it is no longer unavailable. The call must be safe to repeat."""

    async def attempt() -> R:
        return await call()

    retrying = AsyncRetrying(
        retry=retry_if_exception_type(Unavailable),
        wait=wait_exponential(multiplier=0.05, max=2) + wait_random(0, 0.05),
        before_sleep=_mention,
    )
    return await retrying(attempt)


def last_result(state: RetryCallState) -> Any:
    """Return what the latest try returned, or raise what it raised."""
    return state.outcome and state.outcome.result()


def _mention(state: RetryCallState) -> None:
    if state.outcome and state.attempt_number % 30 == 8:  # a restart is over before the first of these
        log.warning("Waiting: %s", state.outcome.exception())
