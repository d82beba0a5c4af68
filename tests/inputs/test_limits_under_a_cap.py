"""Input past a limit is refused in words that name the limit, by a process that has little memory to spare."""

import json
import os
import re
import subprocess
import sys

import pytest

from tests.inputs import oversize


@pytest.fixture(scope="module")
def tried(tmp_path_factory):
    if sys.platform != "linux":
        pytest.skip("Only Linux enforces the cap.")
    command = [sys.executable, "-m", oversize.__name__, tmp_path_factory.mktemp("oversize")]
    # Each further arena would reserve address space that it never fills.
    return subprocess.run(command, capture_output=True, text=True, env=os.environ | {"MALLOC_ARENA_MAX": "1"})


@pytest.mark.parametrize("name", oversize.EXPECTED)
def test_it_is_refused(tried, name):
    outcomes = dict(map(json.loads, tried.stdout.splitlines()))
    assert name in outcomes, tried.stderr
    assert re.search(oversize.EXPECTED[name], outcomes[name])
