"""The API's name for Brown clusters. The package itself imports from `clusters.brown`."""

from hybridtag.clusters.brown import cluster, read_paths

__all__ = ["cluster", "read_paths"]
