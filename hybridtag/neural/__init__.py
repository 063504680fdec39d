"""Word embeddings, the BiLSTM tagger and rescoring. Their dependencies are optional."""
