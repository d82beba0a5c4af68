"""Conversations with workers, who may read them, and ratings of replies. Start with `conversations.py`."""
