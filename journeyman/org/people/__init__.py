"""The org's people, their addresses, and the org file. Start with `people.py`."""
