"""The queue of posts that wait to be sent, and those set aside."""

from __future__ import annotations

import json
import time
from pathlib import Path

from .folder import HERE, Json, State, log, save

MOST_POSTS, MOST_BYTES = 1000, 50 << 20


def queued(folder: str = "queue") -> list[Path]:
    return sorted((HERE / folder).glob("*.json"))


def enqueue(run: str, post: Json) -> bool:
    """Queue a post, and return False if the queue is full. The caller holds the lock."""
    waiting, content = queued(), json.dumps(post | {"run": run}).encode()
    if len(waiting) >= MOST_POSTS or len(content) + sum(path.stat().st_size for path in waiting) > MOST_BYTES:
        log(f"The queue is full, so a {post['kind']} of {run} is left for later.")
        return False
    number = max([time.time_ns(), *(int(path.name[:20]) + 1 for path in waiting[-1:])])
    save(HERE / "queue" / f"{number:020}-{run}.json", content, durable=True)
    return True


def catch_up(state: State, run: str) -> bool:
    """Queue the moves that a run owes, and return whether all fit. No note may pass a move into a client's space."""
    owed = state[run].get("owed", [])
    while owed and enqueue(run, owed[0]):
        owed.pop(0)
    return not owed


def report(state: State, run: str, kind: str) -> None:
    post, session = {"kind": kind, "seen": state[run]["seen"]}, state[run]
    owed = session.get("owed", [])
    session["owed"] = [*(each for each in owed if each != post or kind == "start"), post]
    catch_up(state, run)


def set_aside(path: Path, answer: Json) -> None:
    log(f"{path.name} is set aside ({answer.get('rule', 'failed')}): {answer['message']} {answer.get('instead', '')}")
    (HERE / "refused").mkdir(exist_ok=True)
    path.replace(HERE / "refused" / path.name)
    size = 0
    for number, each in enumerate(reversed(queued("refused"))):
        if (size := size + each.stat().st_size) > MOST_BYTES or number >= MOST_POSTS:
            log(f"Too much is set aside, so {each.name} is dropped.")
            each.unlink()
