"""The text to learn from: corpora, copies, silver text, folds and shards."""
