"""Sets up Python itself for a process that runs for long, and answers from several threads."""

import gc
import sys

NEW_OBJECTS = 5000
"""Between two collections. At Python's 700, a request's objects outlive several, and so bring on a full one."""
TURN = 0.001
"""Seconds. A thread waits so long for a busy one after each query, and a search makes dozens."""


def prepare_to_serve() -> None:
    """Call this once everything is loaded. Going through all of that for garbage would stop the process for 0.3 s."""
    gc.freeze()
    gc.set_threshold(NEW_OBJECTS)
    sys.setswitchinterval(TURN)
