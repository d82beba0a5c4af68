"""Checking that a webhook comes from its platform."""

import hashlib
import hmac
import json
from typing import Any

from journeyman.connectors.feeds.platform import forged


def check_signature(shown: str | None, prefix: str, secret: str, signed: bytes) -> None:
    """Refuse a signature that isn't `prefix` followed by the hex HMAC-SHA256."""
    check_token(shown, secret and prefix + hmac.new(secret.encode(), signed, hashlib.sha256).hexdigest())


def check_token(shown: object, expected: str) -> None:
    if not (
        expected and isinstance(shown, str) and hmac.compare_digest(shown.encode(errors="replace"), expected.encode())
    ):
        raise forged()


def event_in(body: bytes) -> dict[str, Any]:
    try:
        event = json.loads(body)
    except (ValueError, RecursionError):
        raise forged() from None
    if not isinstance(event, dict):
        raise forged()
    return event
