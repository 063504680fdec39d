"""The API's name for reading annotated corpora. The package itself imports from `formats.corpus`."""

from hybridtag.formats.corpus import Sentence, read_corpus, stream_corpus

__all__ = ["Sentence", "read_corpus", "stream_corpus"]
