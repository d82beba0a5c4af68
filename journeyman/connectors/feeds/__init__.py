"""The syncing that all platforms share. Start with `platform.py` for the interface, and then `connector.py`."""
