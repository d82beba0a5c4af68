"""Call limits and spend limits. Start with `ledger.py`, which reserves and settles."""
