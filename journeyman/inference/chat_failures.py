"""The ways in which a call to a chat model fails. No message here quotes a prompt, a reply or a key."""

import re
from typing import TYPE_CHECKING

from journeyman.inference.tokens import Tokens
from journeyman.outcomes import Refused, Unavailable

if TYPE_CHECKING:
    from pydantic_ai.messages import ModelResponse

_KEY = "Check its key, and that the key may use this model."
_ADDRESS = "Check the model's name and its address, which often ends in /v1."
_BILLING = "Check the account's credit and quota at the provider."
_WINDOW = "Set its context window to what its server allows, or allow more there."
_TERMS = "Check its name, and whether it takes the token cap, temperature and reasoning effort that are set."
_TOOLS = "Choose a model that calls tools. OpenAI's newer models need the provider `openai`, or reasoning off."


class ModelFailure(Exception):
    used: Tokens | None = None
    """What has to be paid for. It is None where the model did no work."""


class ModelDown(ModelFailure, Unavailable):
    """An outage: the same call may work later."""

    def __init__(self, message: str, *, used: Tokens | None = None, retry_after: float | None = None) -> None:
        super().__init__(message)
        self.used = used
        self.retry_after = retry_after


class SetupFault(ModelFailure):
    """The model is set up wrongly, so the same call would fail again."""

    def __init__(self, message: str, remedy: str, status: int | None = None, said: str = "") -> None:
        super().__init__(f"{message} {remedy}")
        self.message = message
        self.remedy = remedy
        self.status = status
        """The provider's HTTP status. It is None where nothing was sent."""
        self.said = said
        """The provider's own words. They may quote the prompt, so only a trial call shows them."""


class CutOff(ModelFailure):
    """The reply stopped before its end, at the token cap or at the provider's content filter."""

    def __init__(self, message: str, used: Tokens) -> None:
        super().__init__(message)
        self.used = used


def check_whole(response: "ModelResponse", name: str, cap: int, used: Tokens) -> None:
    match response.finish_reason:
        case "length":
            remedy = "Raise the cap, or lower its reasoning effort."
            raise CutOff(f"The reply of {name} was cut off, with a cap of {cap:,} tokens. {remedy}", used)
        case "content_filter":
            raise CutOff(f"The reply of {name} was cut off by the provider's content filter.", used)
        case "error":
            raise ModelDown(f"{name} failed in the middle of its reply.", used=used)


def failure_from(error: Exception, name: str, most: Tokens) -> ModelFailure:
    """Sort an error of Pydantic AI or of an SDK. `most` is paid where the model may have done the work."""
    from pydantic_ai import exceptions as kinds

    if refusal := _refusal_behind(error):
        return SetupFault(refusal.message, refusal.instead)
    if not isinstance(error, kinds.ModelHTTPError):
        if isinstance(error, kinds.UserError | kinds.ModelRequestRejectedError):  # before anything is sent
            return SetupFault(f"{name} can't take this kind of request.", _TOOLS, said=str(error))
        if not isinstance(error, kinds.AgentRunError):
            fault = SetupFault(f"The SDK for {name} failed ({type(error).__name__}).", _ADDRESS, said=str(error))
            fault.used = most
            return fault
        unsent = isinstance(error, kinds.ModelConnectionError) and error.phase in ("pool", "connect")
        if unsent:
            return ModelDown(f"{name} could not be reached.")
        late = isinstance(error, kinds.ModelTimeoutError | kinds.ModelRequestTimeout)
        what = "didn't answer within its time limit" if late else f"failed ({type(error).__name__})"
        return ModelDown(f"{name} {what}.", used=most)
    status, code = error.status_code, error.provider_error_code or error.provider_error_type or ""
    message = f"{name} answered with status {status}" + (f" ({code})." if re.fullmatch(r"[\w.]{1,60}", code) else ".")
    if isinstance(error, kinds.ModelQuotaExceededError):
        remedy = _BILLING
    elif isinstance(error, kinds.ModelUnavailableError) or status in (408, 409, 424, 429) or status >= 500:
        return ModelDown(message, retry_after=error.retry_after)
    elif isinstance(error, kinds.ModelAuthenticationError) or status in (401, 403):
        remedy = _KEY
    elif isinstance(error, kinds.ModelContextWindowExceededError):
        remedy = _WINDOW
    else:
        remedy = _ADDRESS if status in (404, 405) or status < 400 else _TERMS
    return SetupFault(message, remedy, status, _message_in(error.body))


def _refusal_behind(error: BaseException | None) -> Refused | None:
    """Find a refusal of the address, which an SDK reports as a failed connection."""
    while error and not isinstance(error, Refused):
        error = error.__cause__
    return error if isinstance(error, Refused) else None


def _message_in(body: object) -> str:
    """Return the `message` of an error's body, which each provider nests in its own way."""
    if not isinstance(body, dict):
        return ""
    found = body.get("message") or body.get("Message")
    return found if isinstance(found, str) else _message_in(body.get("error") or body.get("Error"))
