"""Works out what an audience knows from records, and draws the cards, syntheses and lessons that rest on them.

Start with `knowledge.py`. `pages.py` and `lines.py` draw pages, and `cards.py` reads them.
"""
