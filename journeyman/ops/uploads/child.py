"""The process that reads uploaded files. It takes a `Task` on standard input, and writes a `Line` for each entry."""

import os
import resource
import signal
import sys
import time
from collections.abc import Iterator
from pathlib import Path
from typing import TextIO

from pydantic import BaseModel

from journeyman.mailbox.reading.archives import ArchiveEntry, Failure, read_entries
from journeyman.outcomes import Refused


class Caps(BaseModel):
    memory: int = 2**30
    """In bytes."""
    entry_seconds: float = 120
    """For one message or document."""
    file_seconds: float = 1800

    @property
    def out_of_memory(self) -> str:
        return f"Reading it needs more than {self.memory >> 20:,} MB of memory. Split it into smaller files."


class Task(BaseModel):
    names: list[str]
    """Of files in the working folder."""
    caps: Caps


class Line(BaseModel):
    entry: ArchiveEntry | None = None
    """None where a file has been read to its end."""
    done: int = 0
    """Bytes of that file."""


def main() -> None:
    task = Task.model_validate_json(sys.stdin.buffer.read())
    out = os.fdopen(os.dup(1), "w", encoding="utf-8")
    os.dup2(2, 1)  # or a library that prints would break a line
    os.nice(10)
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    resource.setrlimit(resource.RLIMIT_DATA, (task.caps.memory, task.caps.memory))
    for name in task.names:
        _write(_lines_of(Path(name), task.caps), task.caps, out)
        print(Line().model_dump_json(), file=out, flush=True)


def _write(lines: Iterator[str], caps: Caps, out: TextIO) -> None:
    """The alarm ends the process even inside a library's C code. Waiting for the server doesn't count."""
    left = caps.file_seconds
    while True:
        signal.setitimer(signal.ITIMER_REAL, max(min(caps.entry_seconds, left), 1e-6))
        began, line = time.monotonic(), next(lines, None)
        signal.setitimer(signal.ITIMER_REAL, 0)
        left -= time.monotonic() - began
        if line is None:
            return
        print(line, file=out, flush=True)


def _lines_of(file: Path, caps: Caps) -> Iterator[str]:
    done = 0

    def note(so_far: int, total: int) -> None:
        nonlocal done
        done = so_far

    try:
        for entry in read_entries(file, note):
            yield Line(entry=entry, done=done).model_dump_json()
        return
    except Refused as refusal:
        reason = refusal.message.rpartition(f"{file}: ")[2]
    except MemoryError:
        reason = caps.out_of_memory
    yield Line(entry=ArchiveEntry(file, Failure(file.name, reason))).model_dump_json()


if __name__ == "__main__":
    main()
