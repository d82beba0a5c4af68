"""Parses, cleans and verifies raw mail and archives, without the network. Start with `parsing.py`."""
