"""What people and programs touch: the server, the API, the CLI and the console. Start with `server/server.py`."""
