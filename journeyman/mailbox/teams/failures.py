"""The ways in which a call to Teams fails."""

import re
from typing import Literal

import httpx2

from journeyman.outcomes import Unavailable

LONGEST_WAIT = 24 * 3600.0
_SHUT_OUT = re.compile(
    "MessageWritesBlocked|ConversationBlockedByUser|BotNotInConversationRoster|BotDisabledByAdmin|"
    "ConversationNotFound|ForbiddenOperationException"
)


class ChatFailure(Unavailable):
    def __init__(self, kind: Literal["later", "unknown", "rejected", "shut-out"], detail: str, wait: float = 0) -> None:
        """Note a failure. `unknown` may have taken effect. `rejected` is of one request, and `shut-out` of the chat."""
        super().__init__(kind, detail, wait)
        self.kind = kind
        self.detail = detail
        self.wait = wait

    def __str__(self) -> str:
        return self.detail


def of_response(response: httpx2.Response) -> ChatFailure:
    """Classify a failed response. Only codes are passed on, since Teams' words may repeat what it was sent."""
    status = response.status_code
    if status in (403, 404) and (code := _SHUT_OUT.search(response.text)):
        return ChatFailure("shut-out", f"The bot is blocked or not installed there ({code[0]}).")
    detail = f"Teams answered HTTP {status}."
    if status in (401, 408, 412, 429) or status >= 500:
        return ChatFailure("unknown" if status in (500, 502, 504) else "later", detail, _wait(response))
    return ChatFailure("rejected", detail)


def of_error(error: httpx2.HTTPError) -> ChatFailure:
    unsent = isinstance(error, httpx2.ConnectError | httpx2.ConnectTimeout | httpx2.PoolTimeout | httpx2.ProxyError)
    return ChatFailure("later" if unsent else "unknown", f"Teams gave no answer ({type(error).__name__}).")


def _wait(response: httpx2.Response) -> float:
    seconds = response.headers.get("Retry-After", "").strip()
    return min(float(seconds), LONGEST_WAIT) if re.fullmatch(r"[0-9]+(\.[0-9]+)?", seconds) else 0
