"""The demo, run once for all the tests that read what it leaves."""

import os
import shutil
import subprocess
import sys
from pathlib import Path
from typing import NamedTuple

import psutil
import pytest

from journeyman.ops.server.home import Home


class Demo(NamedTuple):
    home: Home
    said: str
    trace: Path | None
    """Its network calls, where they could be traced."""


def _sealed(trace):
    """Traces a command in a network namespace of its own, so that even a fault could reach nothing."""
    unshare = ["unshare", "--user", "--map-root-user", "--net"] if os.geteuid() else ["unshare", "--net"]
    if not all(map(shutil.which, ("strace", "unshare", "ip"))) or subprocess.call([*unshare, "true"]):
        return []
    strace = ["strace", "-f", "--seccomp-bpf", "-qq", "-e", "trace=connect,bind,sendto,sendmsg,sendmmsg", "-o", trace]
    return [*unshare, "sh", "-c", 'ip link set lo up && exec "$@"', "sh", *strace]


@pytest.fixture(scope="session")
def demo(tmp_path_factory, models):
    """Told to stop once it has printed its link. The model is cached, so it needs no network."""
    folder = tmp_path_factory.mktemp("demo")
    sealed, said = _sealed(folder / "trace"), ""
    words, variables = [*sealed, sys.executable, "-m", "journeyman", "demo"], {"JOURNEYMAN_HOME": str(folder)}
    with subprocess.Popen(words, env=os.environ | variables, stdout=subprocess.PIPE, text=True) as process:
        try:
            while "/enter?" not in said and (line := process.stdout.readline()):
                said += line
        finally:
            started = psutil.Process(process.pid)
            for each in started.children() if sealed else [started]:
                each.terminate()
            process.communicate()
    assert process.returncode == 0 and "/enter?" in said, said
    return Demo(Home(folder).demo, said, folder / "trace" if sealed else None)
