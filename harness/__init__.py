"""What tests and benchmarks share: an org in one process, servers, and stand-ins. Start with `office.py`."""
