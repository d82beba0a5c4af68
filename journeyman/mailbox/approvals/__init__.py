"""Approvals of replies and tool calls. Start with `approvals.py`, which asks for one, and then `deciding.py`."""
