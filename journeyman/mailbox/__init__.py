"""Messages to and from workers, by mail and in Teams. Start with `inbound/inbox.py` and `outbound/outbox.py`."""
