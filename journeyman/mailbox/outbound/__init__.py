"""Messages that wait to go out, and the permits that let them go. Start with `outbox.py`."""
