"""Credentials and signing in. Start with `session.py`, through which every call reaches the catalog."""
