"""A pytest plugin that breaks each rule in turn, and looks for a test that then fails.

Each mutant first meets the test that killed it last time. For those that are left, each test runs once under watch,
and again for each mutant that would have changed something in it.
"""

import shutil
import signal
import time

import pytest
from _pytest.runner import runtestprotocol

from tests.mutants.breaking import all_mutants
from tests.mutants.watching import in_place, watching

KILLERS = "mutants/killers"
LONGEST_WAIT = 120
TESTS = [
    "policy",
    "work/test_walls.py",
    "oversight",
    "work/test_outside_tools.py",
    "mailbox/test_approvals.py",
    "mailbox/test_loops.py",
    "connectors/test_spaces.py",
    "mailbox/test_outbox.py",
    "work/test_abilities.py",
    "work/test_reasoning.py",
    "work/test_roles.py",
    "work/test_errands.py",
    "org/test_credentials.py",
    "org/test_people.py",
    "org/test_org.py",
    "org/test_token_reach.py",
    "org/test_delegates.py",
    "org/test_rules_of_identity.py",
    "memory/test_records.py",
    "memory/test_forgetting.py",
    "memory/sessions/test_privacy.py",
    "memory/sessions/test_routing.py",
    "ops/console/test_admin_pages.py",
    "ops/console/test_memory_pages.py",
    "ops/console/test_space_files.py",
]
"""Under `tests/`, with those that kill most for their time first. None starts Ray or another program."""


def pytest_addoption(parser):
    parser.addoption("--mutants", default="", metavar="TEXT", help="only the mutants with this in their description")
    parser.addoption("--survivors", action="store_true", help="only the mutants that no earlier run killed")


@pytest.hookimpl(wrapper=True)
def pytest_runtest_teardown(item):
    """Every kill is a failed test, and pytest would keep gigabytes of their stores."""
    folder = item.funcargs.get("tmp_path")
    try:
        return (yield)
    finally:
        if folder:
            shutil.rmtree(folder, ignore_errors=True)


def is_repeatable(test):
    return not any(word in test.nodeid for word in ("at_random", "neo4j")) and "model" not in test.fixturenames


def through_a_service(test):
    return "store" in test.fixturenames


def turn_of(test):
    """A rule's own tests come last, so that the report tells which mutants no service shows."""
    turns = (number for number, path in enumerate(TESTS) if test.nodeid.startswith(f"tests/{path}"))
    return not through_a_service(test), next(turns, len(TESTS))


def passes(test, work=60):
    """A mutant may loop or wait for ever. `work` is in seconds of CPU, so that a busy machine kills no mutant."""
    limits = {signal.ITIMER_PROF: work, signal.ITIMER_REAL: LONGEST_WAIT}
    for timer, limit in limits.items():
        signal.setitimer(timer, limit, limit)
    try:
        # With the session as the next item, only the session's fixtures are kept.
        return not any(report.failed for report in runtestprotocol(test, log=False, nextitem=test.session))
    finally:
        for timer in limits:
            signal.setitimer(timer, 0)


class Hunt:
    def __init__(self, mutants, killers, say):
        self.rules = {mutant.function for mutant in all_mutants()} - {None}
        self.took = {}
        self.alive, self.killers, self.say = list(mutants), killers, say
        self.killed, self.broken = {}, []

    def is_sound(self, test):
        began = time.process_time()
        if not passes(test):
            self.broken.append(test)
            return False
        self.took[test] = time.process_time() - began
        return True

    def meet(self, mutant, test):
        with in_place(mutant):
            if passes(test, 3 * self.took[test] + 3):
                self.say(f"missed    {mutant}")
                return
        self.alive.remove(mutant)
        self.killed[mutant] = test
        self.killers[key(mutant)] = test.nodeid
        self.say(f"killed    {mutant}\n       by {test.nodeid}")

    def run(self, tests):
        named = {test.nodeid: test for test in tests}
        for mutant in list(self.alive):
            test = named.get(self.killers.pop(key(mutant), None))
            if test and (test in self.took or self.is_sound(test)):
                self.meet(mutant, test)
        for test in sorted(tests, key=turn_of):
            if not self.alive:
                break
            with watching(self.alive, self.rules) as differ:
                if not self.is_sound(test):
                    continue
            for mutant in [each for each in self.alive if each in differ]:
                self.meet(mutant, test)


def key(mutant):
    return f"{mutant.file} {mutant.change}"


@pytest.hookimpl(tryfirst=True)
def pytest_runtestloop(session):
    if session.testsfailed:
        raise session.Interrupted("some tests could not be collected")
    option, cache = session.config.option, session.config.cache
    say = session.config.get_terminal_writer().line
    for each in (signal.SIGPROF, signal.SIGALRM):
        signal.signal(each, lambda *_: pytest.fail("It took too long."))
    killers = cache.get(KILLERS, {})
    mutants = [each for each in all_mutants() if option.mutants in str(each)]
    mutants = [each for each in mutants if not (option.survivors and key(each) in killers)]
    hunt = Hunt(mutants, killers, say if option.verbose > 0 else lambda line: None)
    try:
        hunt.run([test for test in session.items if is_repeatable(test)])
    finally:
        cache.set(KILLERS, killers)
    directly = [mutant for mutant, test in hunt.killed.items() if not through_a_service(test)]
    for label, each in (("directly", directly), ("SURVIVED", hunt.alive), ("FAILS UNBROKEN", hunt.broken)):
        for one in each:
            say(f"{label}  {getattr(one, 'nodeid', one)}")
    say(
        f"{len(mutants)} mutants, {len(hunt.killed)} killed, {len(directly)} of those only by calling the rule directly"
    )
    session.testsfailed = len(hunt.alive) + len(hunt.broken)
    return True
