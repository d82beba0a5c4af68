"""Journeyman's hook for Claude Code.

Start with `events.py`. It is copied alone into the helper's folder, so it may import only the standard library, and
itself by relative name.
"""
