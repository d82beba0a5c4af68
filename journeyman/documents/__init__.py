"""Turns the bytes of a file into text. Start with `formats.py`, which picks the reader for a file."""
