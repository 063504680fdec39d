"""The labeller: a fine-tuned transformer with one head for each layer."""
