"""Conditional random fields over label lattices. No linguistics lives here."""
