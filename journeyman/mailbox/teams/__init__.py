"""Microsoft Teams as a channel into the inbox and out of the outbox. Start with `chat_tasks.py`."""
