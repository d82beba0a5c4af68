"""The helper's folder as the hook uses it: the log, and the state that events share."""

from __future__ import annotations

import fcntl
import hashlib
import json
import os
import re
import time
from contextlib import contextmanager, suppress
from pathlib import Path

TYPE_CHECKING = False  # importing `typing` would cost every event a few milliseconds
if TYPE_CHECKING:
    from collections.abc import Iterator
    from typing import Any

Json = dict[str, "Any"]

HERE = Path(__file__).absolute().parent.parent
MOST_CACHED = 500
LONGEST_LOG = 1 << 20


def without_credentials(text: str) -> str:
    return re.sub(r"(?<=://)(?!git@)(?:[^\s/]+|[^\s/:]+:(?!\d+/)\S{1,200})@|(?<=token=)[^\s&]+", "", text)


def log(words: str) -> None:
    path = HERE / "helper.log"
    with suppress(OSError):  # there is nowhere else to say it
        if path.exists() and path.stat().st_size > LONGEST_LOG:
            path.replace(HERE / "helper.log.1")
        with path.open("a", encoding="utf-8", errors="replace") as file:
            file.write(f"{time.strftime('%F %T')} {without_credentials(words)}\n")


@contextmanager
def failures_logged() -> Iterator[None]:
    try:
        yield
    except Exception:  # noqa: BLE001  no fault of ours may stop the person's work
        import traceback

        log(traceback.format_exc().strip())


def load(path: Path) -> Json:
    try:
        return dict(json.loads(path.read_bytes()))
    except FileNotFoundError:
        return {}
    except (ValueError, TypeError):
        log(f"{path.name} is damaged, and counts as empty.")
        return {}


def save(path: Path, content: bytes, mode: int = 0o600, *, durable: bool = False) -> None:
    path.parent.mkdir(exist_ok=True)
    draft = path.with_name(f".journeyman-{os.getpid()}.tmp")
    with draft.open("wb") as file:
        file.write(content)
        if durable:
            file.flush()
            os.fsync(file.fileno())
    draft.chmod(mode)
    draft.replace(path)


def digest(*parts: object) -> str:
    return hashlib.sha256(json.dumps(parts, sort_keys=True).encode()).hexdigest()[:32]


class State(dict[str, "Json"]):
    """JSON files by name, each read when it is first wanted."""

    def __init__(self) -> None:
        self.before: dict[str, str] = {}

    def __missing__(self, name: str) -> Json:
        self[name] = load(HERE / "state" / f"{name}.json")
        self.before[name] = json.dumps(self[name])
        return self[name]

    def cache(self, name: str, key: str, value: object) -> None:
        held = self[name]
        held.pop(key, None)
        held[key] = value
        for oldest in list(held)[:-MOST_CACHED]:
            del held[oldest]


@contextmanager
def locked() -> Iterator[State]:
    """Lock the state, which hooks share, and save its changes. Never hold it across a request or a run of Git."""
    with (HERE / "state.lock").open("a") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        yield (state := State())
        for name, content in state.items():
            if (text := json.dumps(content)) != state.before[name]:
                save(HERE / "state" / f"{name}.json", text.encode())
