"""What waits to be indexed, read for records, or drawn again. Start with `claiming.py`."""
