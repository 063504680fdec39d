"""Lemmas of words, and base forms of names and compounds."""
