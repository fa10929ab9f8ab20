"""Where the first labels come from: markers, the lexicon and the user."""
