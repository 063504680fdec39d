"""What the CRFs see of a word and its context."""
