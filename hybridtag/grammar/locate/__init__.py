"""Unitex's Locate and CasSys: matches in a text, with their outputs."""
