"""The command line, a client of the HTTP API. Start with `main.py`. Slow imports go inside the commands."""
