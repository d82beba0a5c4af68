"""From a message to a source, its passages in the index, and its records. Start with `sources.py`."""
