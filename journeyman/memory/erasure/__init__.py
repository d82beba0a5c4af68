"""Erasing on request and by age, and the holds that defer it."""
