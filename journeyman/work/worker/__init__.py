"""The worker, which interprets requests and words replies. It holds no store. Start with `loop.py`."""
