"""Gathers the facts that the rules in `policy` need. Start with `readers.py` and `materials.py`."""
