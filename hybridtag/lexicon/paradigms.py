"""The API's name for inflecting words. The package itself imports from `inflection.paradigms`."""

from hybridtag.inflection.paradigms import Paradigms

__all__ = ["Paradigms"]
