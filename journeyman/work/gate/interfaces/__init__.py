"""What each kind of caller may ask of the gate, in one file for each kind. Start with `workers.py`."""
