"""Threads that a worker has handed over to a person. Start with `hand_overs.py`."""
