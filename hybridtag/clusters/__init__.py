"""What raw text says of words: Brown clusters and embeddings."""
