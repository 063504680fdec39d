"""Continuing from a trained model on a small corpus, without the corpora that it learned from."""
