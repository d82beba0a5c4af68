"""What people do with verified answers and gaps. Start with `setting.py`."""
