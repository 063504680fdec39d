"""From corpora and a recipe to a model."""
