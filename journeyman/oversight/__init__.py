"""What people do about workers: reviews, terms, the kill switch and retirement. Start with `reviews.py`."""
