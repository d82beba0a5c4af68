"""Backing a home up, and restoring it. Start with `backup.py`."""
