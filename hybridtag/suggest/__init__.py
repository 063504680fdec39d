"""Proposing dictionary lines for the words of a text."""
