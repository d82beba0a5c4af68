"""Record IDs: a prefix that says what it is, and a part that says which."""

import hashlib
import json
import re
import secrets
import unicodedata

_spelled = json.JSONEncoder(default=str).encode


def new_id(prefix: str) -> str:
    return f"{prefix}_{secrets.token_hex(8)}"


def stable_id(prefix: str, *parts: object) -> str:
    """Make the same ID from the same parts, so that repeated work lands on the same record."""
    return f"{prefix}_{hashlib.sha256(_spelled(parts).encode()).hexdigest()[:24]}"


def slug(name: str, joiner: str = "_") -> str:
    plain = unicodedata.normalize("NFKD", name).encode("ascii", "ignore").decode().lower()
    return joiner.join(re.findall(r"[a-z0-9]+", plain))[:40]


def name_key(name: str) -> str:
    """Normalise a name for look-up, so that letter case and spacing don't tell two names apart."""
    return " ".join(unicodedata.normalize("NFKC", name).casefold().split())
