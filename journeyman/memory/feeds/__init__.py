"""The catalog's side of the connectors that keep spaces in sync. Start with `rounds.py`, and then `intake.py`."""
