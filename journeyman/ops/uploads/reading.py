"""Reads uploaded files in a process of its own, so that a bad file can't take the server's memory or time."""

import os
import signal
import subprocess
import sys
from collections.abc import Generator, Iterator, Sequence
from pathlib import Path

from journeyman.mailbox.reading.archives import ArchiveEntry, Failure
from journeyman.ops.uploads import child
from journeyman.ops.uploads.child import Caps, Line, Task

_INHERITED = ("PATH", "HOME", "XDG_CACHE_HOME")
"""The rest of the server's environment may hold secrets."""


class Reading:
    def __init__(self, folder: Path, names: Sequence[str], caps: Caps) -> None:
        self._folder, self._waiting, self._caps = folder, list(names), caps
        self._process: subprocess.Popen[bytes] | None = None
        self._stopped = False
        self._of_earlier_files = 0
        self.done = 0
        """Bytes read so far."""

    def entries(self) -> Generator[ArchiveEntry, None, None]:
        """Yield the entries of all files. One that ends its process is a failure, and the next gets a new process."""
        while self._waiting and not self._stopped:
            with self._start() as process:
                try:
                    yield from self._read(process)
                except BaseException:
                    process.kill()
                    raise
            if self._waiting and not self._stopped:
                name = self._next_file()
                yield ArchiveEntry(Path(name), Failure(name, self._why(process.returncode)))

    def stop(self) -> None:
        self._stopped = True
        if self._process:
            self._process.kill()

    def _start(self) -> subprocess.Popen[bytes]:
        environment = {name: os.environ[name] for name in _INHERITED if name in os.environ}
        self._process = subprocess.Popen(
            [sys.executable, "-P", "-m", child.__name__],  # without -P, an uploaded file could be imported as code
            cwd=self._folder,
            env=environment | {"PYTHONUTF8": "1", "OMP_NUM_THREADS": "1", "PYTHONPATH": _absolute_python_path()},
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,  # a traceback may quote the file, and the log holds no content
        )
        return self._process

    def _read(self, process: subprocess.Popen[bytes]) -> Iterator[ArchiveEntry]:
        assert process.stdin and process.stdout
        with process.stdin:
            process.stdin.write(Task(names=self._waiting, caps=self._caps).model_dump_json().encode())
        for written in (each for each in process.stdout if each.endswith(b"\n")):
            line = Line.model_validate_json(written)
            if line.entry is None:
                self._next_file()
            else:
                self.done = self._of_earlier_files + line.done
                yield line.entry

    def _next_file(self) -> str:
        name = self._waiting.pop(0)
        self.done = self._of_earlier_files = self._of_earlier_files + (self._folder / name).stat().st_size
        return name

    def _why(self, status: int) -> str:
        if status == -signal.SIGALRM:
            return "Reading it took too long. Split it into smaller files."
        return f"Its reader stopped (status {status}). It may be damaged, or need too much memory."


def _absolute_python_path() -> str:
    """A relative entry would name the folder of uploaded files."""
    return os.pathsep.join(map(os.path.abspath, filter(None, os.environ.get("PYTHONPATH", "").split(os.pathsep))))
