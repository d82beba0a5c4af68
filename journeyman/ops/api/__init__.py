"""The HTTP API. Each route checks its input, and calls one service. Start with `app.py`."""
