"""The typed records, the store and the search index. Start with `store.py` and `index.py`, the interfaces."""
