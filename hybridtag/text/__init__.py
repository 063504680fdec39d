"""Tokens, sentences and offsets; folding of script and diacritics."""
