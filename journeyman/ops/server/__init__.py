"""The server's process, and the services that its interfaces share. Start with `server.py`."""
