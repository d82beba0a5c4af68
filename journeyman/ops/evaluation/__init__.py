"""The everyday benchmark, which `journeyman model eval` runs in a throwaway org. Start reading at `comparing.py`."""
