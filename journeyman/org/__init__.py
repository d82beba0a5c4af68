"""People, places, spaces, workers, credentials and the audit log.

Each service is a function of a transaction. Start with `auth/session.py`, which runs them.
"""
