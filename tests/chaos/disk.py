"""Running out of room, without touching the machine's own disk."""

import errno
import resource
import subprocess
from contextlib import contextmanager, suppress

import psutil

UNSHARE = ["unshare", "--mount", "--propagation", "private"]
MOUNT = ["mount", "-t", "tmpfs", "-o", "size=768m,mode=700", "chaos"]


def may_mount(folder):
    try:
        return subprocess.run([*UNSHARE, *MOUNT, folder], capture_output=True, check=False).returncode == 0
    except FileNotFoundError:
        return False


class SmallDisk:
    """A tmpfs. Use it only inside a mount namespace of this process's own."""

    name = "a private tmpfs"

    def __init__(self, folder):
        self.folder = folder

    def __enter__(self):
        subprocess.run([*MOUNT, self.folder], check=True)
        return self

    def __exit__(self, *_):
        subprocess.run(["umount", "--lazy", self.folder], check=True)

    @contextmanager
    def full(self, _processes):
        assert self.folder.is_mount()
        ballast = self.folder / "ballast"
        try:
            with ballast.open("wb", buffering=0) as file:
                while True:
                    file.write(bytes(2**20))
        except OSError as error:
            if error.errno != errno.ENOSPC:
                raise
        try:
            yield
        finally:
            ballast.unlink()


class SizeLimit:
    """Where mounting isn't allowed: the processes that write to the home may not write past a file's first byte."""

    name = "a file-size limit"

    def __enter__(self):
        return self

    def __exit__(self, *_):
        pass

    @contextmanager
    def full(self, processes):
        usual = resource.getrlimit(resource.RLIMIT_FSIZE)
        _limit(processes, (1, usual[1]))
        try:
            yield
        finally:
            _limit(processes, usual)


def _limit(processes, limits):
    for process in processes:
        with suppress(psutil.NoSuchProcess):
            process.rlimit(resource.RLIMIT_FSIZE, limits)
