"""A word type's analysis: its spelling, the evidence for its tags, the guesser, and the cache."""
