"""Which URLs a secret may travel to."""

import re

_LOOPBACK = re.compile(r"https?://(127\.0\.0\.1|localhost|\[::1\])(:\d{1,5})?(/\S*)?")


def is_loopback(url: str) -> bool:
    return bool(_LOOPBACK.fullmatch(url))


def is_safe(url: str) -> bool:
    return url.startswith("https://") or is_loopback(url)
