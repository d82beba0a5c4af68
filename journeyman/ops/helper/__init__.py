"""The helper, which runs on a person's machine and tells their app where it works. Start with `installing.py`."""
