"""Spaces, the tenants that own them, and the signs by which they are known. Start with `spaces.py`."""
