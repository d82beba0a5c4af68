"""One module for each group of pages, each with a `router` that the console finds. Start with `today.py`."""
