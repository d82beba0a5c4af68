"""What concerns a whole server: its orgs, its operator and a trial's clock. Start with `founding.py`."""
