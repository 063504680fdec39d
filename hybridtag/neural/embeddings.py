"""The API's name for word vectors. The package itself imports from `clusters.embeddings`."""

from hybridtag.clusters.embeddings import Embeddings

__all__ = ["Embeddings"]
