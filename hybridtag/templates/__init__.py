"""Feature templates: the names that they use, the keys that they make, and the sums of their weights."""
