"""One trainer for each part of a model, and what they share."""
