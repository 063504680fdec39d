"""A `Language`: what the code needs to know of a language, beside what a model learns.

It is read from a folder with `language.toml` and, if it has rules for cutting tokens, `tokens.txt` and
`tokens.weights`. docs/languages.md shows an example.
"""

import re
import tomllib
from collections.abc import Collection, Mapping
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any, Literal

from hybridtag.core.files import read_text
from hybridtag.errors import InputError

DEFINITION, TOKEN_RULES, TOKEN_WEIGHTS = "language.toml", "tokens.txt", "tokens.weights"
SCRIPTS = ("latin", "cyrillic")


@dataclass(frozen=True)
class LanguageVariety:
    """One of the standards that share a model, as Serbian and Croatian do. Its key is its code, such as `sr`."""

    names: tuple[str, ...] = ()  # what else documents call it, in lower case
    dialect: str = ""
    follows: str = ""  # the variety by whose conventions it is tagged, where a model has no corpus of it
    # By UPOS: the features that its treebanks never have, and that UD's validator therefore refuses.
    refused_features: dict[str, tuple[str, ...]] = field(default_factory=dict)
    main_verb_features: tuple[str, ...] = ()  # an auxiliary with one of these is a VERB


@dataclass(frozen=True)
class AuxiliaryLemma:
    """A word that is tagged as an auxiliary, and that no dictionary knows, gets the first of these that fits."""

    lemma: str
    form: str = ""  # a pattern that the start of the word must match
    dialect: str = ""


@dataclass(frozen=True, eq=False)
class Language:
    name: str
    vowels: str  # in lower case
    varieties: dict[str, LanguageVariety] = field(default_factory=dict)
    tagset: str | None = None  # the family whose MSDs its tags are; without one, the corpora's tags are taken as given
    scripts: tuple[Literal["latin", "cyrillic"], ...] = ("latin",)  # that lemmas and the token lists are spelled in
    syllabic: str = ""  # other letters that make a syllable: a word with none of either may be an abbreviation
    stressed: str = ""  # other letters that can bear a stress mark
    elided_vowels: str = ""  # what an apostrophe in a word may stand for, the likeliest first
    linking_vowels: str = ""  # those that end the first part of a hyphenated compound
    # Each dialect, the default first, with the dictionary markers of the lemmas that it avoids.
    dialects: dict[str, tuple[str, ...]] = field(default_factory=dict)
    variety_markers: tuple[str, ...] = ()  # a lemma with one of these is never replaced by a corpus's other word
    auxiliaries: tuple[AuxiliaryLemma, ...] = ()
    infinitive_endings: tuple[str, ...] = ()
    narrative_tenses: tuple[str, ...] = ()  # how the MSDs of the tenses begin that stories have and news lacks
    # The contents of the other two files.
    token_rules: str = field(default="", repr=False)
    token_weights: bytes = field(default=b"", repr=False)

    @classmethod
    def of(cls, table: Mapping[str, Any]) -> "Language":
        """From what `read_folder` or `table` gave."""
        varieties = {code: LanguageVariety(**_frozen(each)) for code, each in table.get("varieties", {}).items()}
        auxiliaries = tuple(AuxiliaryLemma(**each) for each in table.get("auxiliaries", ()))
        return cls(**_frozen({**table, "varieties": varieties, "auxiliaries": auxiliaries}))

    def table(self) -> dict[str, Any]:
        return asdict(self)

    def check(self, tagsets: Collection[str]) -> None:
        """Refuse values that have the right types, but do not fit together."""
        if not (self.vowels.isalpha() and self.vowels.islower()):
            raise InputError("'vowels' must be small letters, with nothing between them")
        if self.tagset not in (None, *tagsets):
            raise InputError(f"'tagset' must be {' or '.join(tagsets)}: leave it out to use the corpora's own tags")
        if len(self.token_weights) % 4:
            raise InputError(f"{TOKEN_WEIGHTS} beside it is damaged: learn it again, or delete it")
        for code, variety in self.varieties.items():
            if variety.dialect not in ("", *self.dialects):
                raise InputError(f"the variety {code} has the dialect '{variety.dialect}', which [dialects] lacks")
            if variety.follows not in ("", *self.varieties):
                raise InputError(f"the variety {code} follows '{variety.follows}', which is not defined")
        for auxiliary in self.auxiliaries:
            try:
                re.compile(auxiliary.form)
            except re.error as error:
                raise InputError(f"the `form` of the auxiliary {auxiliary.lemma} is no pattern: {error}") from error

    def variety(self, code: str) -> LanguageVariety:
        """A model may have varieties that its language says nothing of."""
        return self.varieties.get(code, _PLAIN_VARIETY)

    @property
    def codes(self) -> dict[str, str]:
        """The code of the variety that each name stands for."""
        return {name: code for code, variety in self.varieties.items() for name in variety.names}


_PLAIN_VARIETY = LanguageVariety()


def read_folder(folder: Path) -> dict[str, Any]:
    """The fields of a `Language`, unchecked."""
    try:
        table = tomllib.loads(read_text(folder / DEFINITION))
    except tomllib.TOMLDecodeError as error:
        raise InputError(str(error), folder / DEFINITION) from error
    if (folder / TOKEN_RULES).exists():
        table["token_rules"] = read_text(folder / TOKEN_RULES)
    if (folder / TOKEN_WEIGHTS).exists():
        table["token_weights"] = (folder / TOKEN_WEIGHTS).read_bytes()
    return table


def _frozen(table: Mapping[str, Any]) -> dict[str, Any]:
    return {key: tuple(value) if isinstance(value, list) else value for key, value in table.items()}
