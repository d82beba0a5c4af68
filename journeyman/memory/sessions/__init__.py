"""What people's AI apps keep, and where each note belongs. Start with `runs.py`, and then `checkpoints.py`."""
