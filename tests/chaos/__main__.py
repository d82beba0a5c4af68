"""python -m tests.chaos [--seed N] [--messages N] [--engine sqlite|neo4j]"""

import argparse
import logging
import os
import random
import signal
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path

from tests.chaos import checks, disk, faults
from tests.chaos.run import run
from tests.chaos.stage import staged

UNSHARED = "CHAOS_UNSHARED_PID"
FULL_SIZE = {"sqlite": 1000, "neo4j": 400}


def main():
    parser = argparse.ArgumentParser(prog="python -m tests.chaos")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--messages", type=int, help=f"by default, {FULL_SIZE}")
    parser.add_argument("--engine", choices=["sqlite", "neo4j"], default="sqlite")
    parser.add_argument("--rounds", type=int, default=2, help="how often each fault strikes")
    parser.add_argument("--silence", type=float, default=20, help="the server's silence_seconds")
    parser.add_argument("--without", action="append", default=[], metavar="FAULT", help="a fault to leave out")
    parser.add_argument("--keywords", action="store_true", help="use no built-in models, and so no second reader")
    parser.add_argument("--no-mount", action="store_true", help="use a file-size limit even where a tmpfs is allowed")
    parser.add_argument("--log", type=Path, help="a file for the server's log")
    options = parser.parse_args()
    if options.messages is None:
        options.messages = FULL_SIZE[options.engine]
    if options.messages < 30 or options.rounds < 1:
        parser.error("it takes at least 30 messages and one round")
    try:
        without = options.without + ["kill reader"] * options.keywords
        planned = faults.schedule(random.Random(options.seed), options.engine, options.rounds, without)
    except ValueError as error:
        parser.error(str(error))
    mounts = os.environ.get(UNSHARED) == str(os.getpid())
    if not (mounts or options.no_mount) and disk.may_mount(tempfile.gettempdir()):
        os.environ[UNSHARED] = str(os.getpid())
        os.execvp("unshare", [*disk.UNSHARE, sys.executable, "-m", "tests.chaos", *sys.argv[1:]])
    for name in [name for name in os.environ if name.startswith("JOURNEYMAN_")]:
        del os.environ[name]  # a developer's own server must be out of reach
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(1))
    logging.getLogger("mail.log").setLevel(logging.ERROR)  # aiosmtpd warns of its own deprecations
    began = time.monotonic()

    def say(words):
        print(f"{time.monotonic() - began:4.0f} s  {words}", flush=True)

    with staged(options.engine, options.silence, mounts, not options.keywords, options.log) as stage:
        say(f"seed {options.seed} on {options.engine}; the full disk is {stage.disk.name}")
        outcome = run(stage, options.seed, options.messages, planned, say)
        for line in summary(outcome):
            say(line)
        found = checks.breaches(outcome)
        if any(found.values()) and not options.log:
            print(stage.server.log())
    for name, breaches in found.items():
        print(f"{'FAILED' if breaches else 'ok':6}  {name.replace('_', ' ')}")
        for breach, times in Counter(breaches).most_common(5):
            print(f"        {times} of {len(breaches)}: {breach[:1500]}")
    return int(any(found.values()))


def summary(outcome):
    owed = [replies for question, replies in outcome.replies() if question.is_verified]
    resent = sum(len(each) - len({reply.id for reply in each}) for each in owed)
    yield f"{sum(map(bool, owed))} of {len(owed)} answered, {resent} resent under the same ID"
    yield f"mails: {counted(each.kind for each in outcome.questions)}"
    yield f"hand-overs: {counted(matter for _, matter in outcome.hand_overs)}"
    yield f"${outcome.spent} spent of ${outcome.spend_limit}; {len(outcome.notes)} notes"
    longest = max((each.seconds for each in outcome.probes), default=0)
    yield f"probes: {counted(each.outcome for each in outcome.probes)}, the longest {longest:.0f} s"
    yield f"{len(outcome.strikes)} faults, with at most {max(outcome.calm_stretches())} replies between two"
    yield f"answers: {' and '.join(sorted(outcome.answering))}"


def counted(names):
    return ", ".join(f"{times} {name}" for name, times in Counter(names).most_common())


sys.exit(main())
