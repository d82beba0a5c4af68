"""Folders on people's machines, of any system. The server never opens them."""

import ntpath
import posixpath
import re
import unicodedata

from journeyman.outcomes import Refused

_WINDOWS = re.compile(r"[a-z]:[\\/]|\\\\[^\\/]+\\[^\\/]|//[^/]+/[^/]", re.IGNORECASE)


def plain_path(path: str) -> str:
    """Normalise a path: forward slashes, no `..`, no trailing separator, and lower case on Windows."""
    path = unicodedata.normalize("NFC", path).replace("\\\\?\\UNC\\", "\\\\").removeprefix("\\\\?\\")
    if _WINDOWS.match(path):
        return ntpath.normpath(path).replace("\\", "/").lower().rstrip("/")
    if path.startswith("/") and path.isprintable():
        return "/" + posixpath.normpath(path).strip("/")
    raise Refused(
        "bad-input", f"{path[:200]!r} is not an absolute path.", "Give one such as /srv/shop or C:\\code\\shop."
    )


def below(path: str, ancestor: str) -> list[str] | None:
    """Return the steps down from an ancestor to a path, or None if it isn't one."""
    if path == ancestor:
        return []
    return path[len(ancestor) + 1 :].split("/") if path.startswith(f"{ancestor}/") else None


def is_root(path: str) -> bool:
    return path == "/" or "/" not in path


def project_name(path: str) -> str:
    return re.sub(r"\W", "_", posixpath.basename(path).lower())[:100] or "_"
