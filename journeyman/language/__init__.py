"""Rules for sentences, keywords, times and intents, which use no store. Start with `passages.py` and `terms.py`."""
