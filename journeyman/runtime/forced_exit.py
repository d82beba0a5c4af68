"""Ending the process when Ray is in no state to shut down: its exit handlers would wait for a minute, or crash."""

import atexit
import os
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager

from journeyman.outcomes import REFUSED, UNAVAILABLE, Refused, Unavailable

LONGEST_EXIT = 3.0

_abandoned = threading.Event()


def abandon_ray() -> None:
    _abandoned.set()


@contextmanager
def promptly() -> Iterator[None]:
    """Wrap a command so that, if Ray was abandoned, it says why it ended and then skips Ray's exit handlers."""
    status = 1
    try:
        yield
        status = 0
    except SystemExit:  # a signal during start-up
        status = 0
        raise
    except Refused:
        status = REFUSED
        raise
    except Unavailable:
        status = UNAVAILABLE
        raise
    finally:
        if _abandoned.is_set():
            atexit.register(at_once, status)  # the last to be registered runs first
            # Before any handler, Python waits for its threads, and one may be stuck in a call to Ray.
            last_resort = threading.Timer(LONGEST_EXIT, at_once, [status])
            last_resort.daemon = True
            last_resort.start()


def at_once(status: int) -> None:
    sys.stdout.flush()
    sys.stderr.flush()
    os._exit(status)
