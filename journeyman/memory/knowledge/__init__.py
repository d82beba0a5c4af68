"""Records as an audience knows them, and the cards, syntheses and lessons that rest on them."""
