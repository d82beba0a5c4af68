"""Putting a mutant in place, and finding the mutants that would change something in a test.

Rules are pure, so a rule's mutants can be asked beside it. A test in which they always agree can't tell them apart.
"""

import sys
import threading
from collections import defaultdict
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from types import FunctionType

from journeyman.outcomes import Refused
from journeyman.policy.verdict import enforce, verdict
from tests.mutants.breaking import PACKAGE

REAL = object()


def _relay(*args, _to=None, **options):
    return _to(*args, **options)


@contextmanager
def with_code(function, code, **keywords):
    """The function itself is changed, since lists of rules and importers hold it."""
    before = function.__code__, function.__kwdefaults__
    function.__code__, function.__kwdefaults__ = code, (function.__kwdefaults__ or {}) | keywords
    try:
        yield
    finally:
        function.__code__, function.__kwdefaults__ = before


def relayed(function, to):
    return with_code(function, _relay.__code__, _to=to)


def like(function, code):
    twin = FunctionType(code, function.__globals__, argdefs=function.__defaults__)
    twin.__kwdefaults__ = function.__kwdefaults__
    return twin


def enforcing(lets_pass):
    def instead(refusal):
        if refusal:
            caller = sys._getframe(2)
            if not lets_pass((caller.f_code.co_filename.removeprefix(f"{PACKAGE}/"), caller.f_lineno)):
                raise refusal

    return relayed(enforce, instead)


def in_place(mutant):
    if mutant.function:
        return with_code(mutant.function, mutant.code)
    return enforcing(lambda call: call == (mutant.file, mutant.line))


def outcome(function, args, options):
    try:
        result = function(*args, **options)
    except Exception as error:  # noqa: BLE001 (a mutant may break in any way)
        return type(error)
    return (result.rule, str(result)) if isinstance(result, Refused) else result or None


class Watch(threading.local):
    """Where a thread is, within its outermost call of a rule."""

    suspects = None
    """The mutants that have disagreed with some rule on the way."""
    trying = None


def watched(function, mutants, watch, differ):
    original = like(function, function.__code__)
    twins = {mutant: like(function, mutant.code) for mutant in mutants}
    seen = set()

    def suspects(args, options):
        watch.trying = REAL
        right = outcome(original, args, options)
        found = [mutant for mutant, twin in twins.items() if outcome(twin, args, options) != right]
        watch.trying = None
        return found

    def within(*args, **options):
        if watch.trying:
            return twins.get(watch.trying, original)(*args, **options)
        watch.suspects.update(suspects(args, options) if twins else ())
        return original(*args, **options)

    def instead(*args, **options):
        args = [tuple(each) if isinstance(each, Iterator) else each for each in args]
        if watch.suspects is not None:
            return within(*args, **options)
        watch.suspects = set()
        try:
            if (key := repr((args, options))) not in seen:
                seen.add(key)
                right = outcome(within, args, options)
                # Another rule may give the same verdict, and then the caller notices nothing.
                for mutant in watch.suspects - differ:
                    watch.trying = mutant
                    if outcome(within, args, options) != right:
                        differ.add(mutant)
            watch.trying = REAL
            return original(*args, **options)
        finally:
            watch.suspects = watch.trying = None

    return relayed(function, instead)


@contextmanager
def watching(mutants, rules):
    """Yields the set of the mutants that would have given some caller another answer."""
    differ, watch, by_function = set(), Watch(), defaultdict(list)
    for mutant in mutants:
        by_function[mutant.function].append(mutant)
    calls = {(mutant.file, mutant.line): mutant for mutant in by_function[None]}
    with ExitStack() as stack:
        stack.enter_context(enforcing(lambda call: call in calls and differ.add(calls[call])))
        for function in (verdict, *rules):
            stack.enter_context(watched(function, by_function[function], watch, differ))
        yield differ
