import subprocess
import sys

import pytest


@pytest.mark.usefixtures("dovecot")
def test_every_promise_holds_through_one_round_of_faults(pytestconfig):
    words = [sys.executable, "-m", "tests.chaos", "--messages", "45", "--rounds", "1", "--silence", "8"]
    words += ["--keywords", "--without", "kill memory", "--without", "delete index"]  # "damage index" covers both
    with subprocess.Popen(words, cwd=pytestconfig.rootpath, stdout=subprocess.PIPE, text=True) as run:
        try:
            report = run.communicate(timeout=360)[0]
        finally:
            run.terminate()  # on which it ends its servers
    assert run.returncode == 0, report
