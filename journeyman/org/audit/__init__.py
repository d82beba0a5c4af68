"""The hash-chained audit log. Start with `audit.py`, which writes it."""
