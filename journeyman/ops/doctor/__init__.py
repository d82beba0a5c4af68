"""`journeyman doctor`, which tries each part for real and says how to mend it. Start with `examining.py`."""
