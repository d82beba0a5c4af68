"""The rules, each a pure function from facts to a refusal that names it, or None. Start with `seeing.py`."""
