"""Workers' mailboxes, and an admin's view of their connectors and traffic. Start with `mailboxes.py`."""
