"""People, places, spaces, workers and the audit log, as functions of a transaction. Start with `auth/session.py`."""
