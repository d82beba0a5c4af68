"""What the command line does on its own machine, and its client of the HTTP API. Start with `client.py`."""
