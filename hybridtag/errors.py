"""Errors that a user can act on. A message names the file, the line, the cause and the remedy."""

from os import PathLike


class HybridtagError(Exception):
    """Base of every error that bad input or a missing resource causes."""

    def __init__(self, message: str, source: str | PathLike[str] | None = None, line: int | None = None):
        place = "" if source is None else f"{source}: " if line is None else f"{source}:{line}: "
        super().__init__(place + message)


class InputError(HybridtagError):
    """A text, corpus or option value cannot be used."""


class NoDocumentError(InputError):
    """Every document was bad, and has been reported."""


class UsageError(InputError):
    """The options do not fit the inputs."""


class OutputError(HybridtagError):
    """A result cannot be written."""


class LexiconError(HybridtagError):
    """A dictionary or paradigm is malformed."""


class GrammarError(HybridtagError):
    """A grammar is malformed, unsupported or too large."""


class ModelError(HybridtagError):
    """A model or compiled lexicon is missing, damaged or too new."""


class MissingExtraError(HybridtagError):
    """An optional dependency is not installed."""
