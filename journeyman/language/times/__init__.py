"""Reads when something is to happen, from the words of a request.

`words.py` labels each word, `grammar.py` joins words into phrases, `choosing.py` picks the phrases that say when, and
`schedule.py` works out the time. Start with `schedule.py`.
"""
