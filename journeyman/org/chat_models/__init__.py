"""An org's chat models: which there are, who uses which, and whose material stays local. Start with `lineups.py`."""
