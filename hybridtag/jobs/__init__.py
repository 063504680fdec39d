"""Tagging files of any size: streaming, in parallel, and resumably."""
