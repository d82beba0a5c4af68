"""The company's memory: taking in sources, indexing them, and searching and answering. Start with `service.py`."""
