"""What becomes of a message that reaches a worker. Start with `inbox.py`."""
