"""The connectors to mail, Teams, tool servers and other platforms. Start with `mail.py`, or `feeds/` for syncing."""
