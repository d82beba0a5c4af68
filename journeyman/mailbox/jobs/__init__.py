"""Jobs, which are work that outlasts one message. Start with `jobs.py`."""
