"""MULTEXT-East tags, and their maps to Universal Dependencies and to DELA codes."""
