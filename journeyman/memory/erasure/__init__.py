"""Erasing on request and by age. Start with `erasing.py`, and then `forgetting.py`, which does the removing."""
