"""Vertical files, for Sketch Engine and CWB."""
