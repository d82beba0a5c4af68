"""The web console. Its pages call what the API calls, and are rendered on the server. Start with `app.py`."""
