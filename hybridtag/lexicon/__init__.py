"""Dictionaries: DELA syntax, the trie store, inflection and look-up."""
