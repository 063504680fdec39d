"""A lexical tagger for Serbian, Croatian and Slovene."""

from hybridtag.errors import HybridtagError

__all__ = ["HybridtagError"]
