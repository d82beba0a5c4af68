"""The demo: an invented company, driven through the same interfaces as a real one. Start with `tour.py`."""
