"""The languages that a tagger can tag: which of them a text counts as, and whose rules cut it into tokens."""

from collections.abc import Collection, Sequence

from hybridtag.core.arrays import Array
from hybridtag.core.batch import Block, Tokens, interleave_tokens, join_tokens
from hybridtag.core.resources import AUTO
from hybridtag.errors import InputError
from hybridtag.languages import BUNDLED, DIALECTS, FAMILY, UNKNOWN, declared
from hybridtag.languages.identifier import bundled_identifier
from hybridtag.languages.language import Language
from hybridtag.model import Model
from hybridtag.text.tokenizer import Tokenizer


class Repertoire:
    """The varieties of a user's model, or else of all the bundled ones. `lang` is the one asked for, or `auto`."""

    def __init__(self, model: Model | None, lang: str | None) -> None:
        self.languages = _varieties_of(model) if model else {code: BUNDLED[family] for code, family in FAMILY.items()}
        if model is None or model.language.varieties or len(self.languages) > 1:
            _check("language of this model" if model else "language", lang, [*self.languages, AUTO])
        # It serves where nothing shows another.
        self.fallback = lang if lang in self.languages else next(iter(self.languages))
        # Only the bundled languages can be told by their words, and only their tagsets have a tag for foreign text.
        self._family, self._codes = self.languages[self.fallback].tagset, self.languages[self.fallback].codes
        self.lang = AUTO if lang == AUTO and self._family else self.fallback
        self._tokenizers: dict[str, Tokenizer] = {}

    def check(self, dialect: str | None, lemma_script: str | None) -> None:
        """A dialect of any bundled language is accepted, and has no effect on the others."""
        languages = self.languages.values()
        _check("dialect", dialect, dict.fromkeys([*(name for each in languages for name in each.dialects), *DIALECTS]))
        _check("lemma script", lemma_script, dict.fromkeys(script for each in languages for script in each.scripts))

    def identify(self, texts: Sequence[str], tags: Sequence[str | None]) -> list[str]:
        """The language of each document. `tags` are those that the documents declare, if any does."""
        if self.lang != AUTO:
            return [self.lang] * len(texts)
        said = [declared(tag) for tag in tags] or [None] * len(texts)
        shown = iter(bundled_identifier().identify([text for text, lang in zip(texts, said, strict=True) if not lang]))
        return [lang or next(shown) for lang in said]

    def tagged_as(self, lang: str | None) -> str | None:
        """The variety that a text in `lang` is tagged as, or None if it is foreign."""
        if lang in self.languages:
            return lang
        code = lang if lang == UNKNOWN else declared(lang)
        if code is None:
            return self.fallback
        if (code := self._codes.get(code, code)) in self.languages:
            return code
        return self.fallback if not self._family or FAMILY.get(code) == self._family else None

    def language(self, lang: str | None) -> Language:
        """The one whose model takes a text in `lang`, foreign or not."""
        return self.languages[self.tagged_as(lang) or self.fallback]

    def tokenizer(self, lang: str | None) -> Tokenizer:
        code = self.tagged_as(lang) or self.fallback
        if code not in self._tokenizers:
            self._tokenizers[code] = Tokenizer(self.languages[code], code)
        return self._tokenizers[code]

    def cut(self, blocks: Sequence[Block], langs: Sequence[str]) -> tuple[Tokens, Array]:
        """The tokens of the blocks joined, and each block's sentence bounds. A block that has tokens keeps them."""
        texts, tokenizers = [block.text for block in blocks], {lang: self.tokenizer(lang) for lang in set(langs)}
        if any([block.tokens for block in blocks]):  # noqa: C419
            cuts = [each.tokens or tokenizers[lang].cut(each.text) for each, lang in zip(blocks, langs, strict=True)]
            return join_tokens(texts, cuts)
        if len(tokenizers) < 2:
            return (tokenizers[langs[0]] if langs else self.tokenizer(None)).cut_blocks(texts)
        groups = [[index for index, own in enumerate(langs) if own == lang] for lang in tokenizers]
        parts = [
            each.cut_blocks([texts[i] for i in group]) for each, group in zip(tokenizers.values(), groups, strict=True)
        ]
        return interleave_tokens(texts, groups, parts)


def _varieties_of(model: Model) -> dict[str, Language]:
    followers = [code for code, variety in model.language.varieties.items() if variety.follows in model.varieties]
    return dict.fromkeys([*model.varieties, *followers], model.language)


def _check(what: str, value: str | None, choices: Collection[str]) -> None:
    if value is not None and value not in choices:
        raise InputError(f"'{value}' is not a {what}: choose from {', '.join(choices)}")
