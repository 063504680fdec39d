"""The base form of a name or compound: `Novom Sadu` gives `Novi Sad`, `reda vožnje` gives `red vožnje`."""

from functools import cache
from itertools import pairwise
from operator import add

import numpy as np

from hybridtag.core.arrays import Array, bounds, pick, ranges
from hybridtag.core.batch import Spans, Tag, Tokens, Words
from hybridtag.core.span_columns import some, span_rows, span_texts
from hybridtag.core.trimming import trimmed
from hybridtag.lemmas.script import in_script
from hybridtag.lemmas.suffix_rules import SuffixRules
from hybridtag.lexicon.entry import CompoundHits
from hybridtag.text import fold
from hybridtag.units.labels import COMPOUND_POS, MEASURES
from hybridtag.words.summary import feature_values

_UNINFLECTED = (*MEASURES, "ADV", "PREP", "CONJ", "PAR", "INT", "NUM")
_MAX_REMEMBERED = 20_000


class BaseForms:
    """Serves the rows of one `Words`."""

    def __init__(self, table: Words, nominatives: SuffixRules, script: str | None) -> None:
        self._table, self._script = table, script
        self._nominatives = nominatives  # to the nominative of the same gender and number
        self._known: dict[tuple[str, str, bytes], str] = {}

    def __call__(self, source: str, tokens: Tokens, word: Array, compounds: CompoundHits, spans: Spans) -> list[str]:
        """What `found` gives, which is remembered."""
        self._known = trimmed(self._known, _MAX_REMEMBERED)
        columns = pick(spans.names, spans.labels), span_texts(source, tokens, spans), span_rows(word, spans)
        keys, known = list(zip(*columns, strict=True)), self._known
        if new := {key: index for index, key in enumerate(keys) if key not in known}:
            found = self.found(source, tokens, word, compounds, some(spans, list(new.values())))
            known.update(zip(new, found, strict=True))
        return [*map(known.__getitem__, keys)]

    def found(self, source: str, tokens: Tokens, word: Array, compounds: CompoundHits, spans: Spans) -> list[str]:
        """A dictionary's lemma where one covers the span; else the words up to the head go into the nominative."""
        kinds = pick([name.partition(".")[0] for name in spans.names], spans.labels)
        texts, entries = span_texts(source, tokens, spans), entry_rows(compounds, spans)
        listed = [at for at, rows in enumerate(entries) if rows and kinds[at] not in MEASURES]
        lemmas = [_cased([compounds.lemmas[row] for row in entries[at]], texts[at], kinds[at]) for at in listed]
        found = dict(zip(listed, in_script(lemmas, [texts[at] for at in listed], self._script), strict=True))
        for at, text in enumerate(texts if not self._script else ()):
            if kinds[at] in _UNINFLECTED and text.isprintable() and "  " not in text:
                found.setdefault(at, text)
        if rest := [at for at in range(len(texts)) if at not in found]:
            found.update(zip(rest, self._from_words(tokens, word, some(spans, rest)), strict=True))
        return [found[at] for at in range(len(texts))]

    def _from_words(self, tokens: Tokens, word: Array, spans: Spans) -> list[str]:
        """All the spans' words change script together."""
        table, places, edges = self._table, ranges(spans.starts, spans.ends), bounds(spans.ends - spans.starts)
        rows, kinds = word.take(places), pick([name.partition(".")[0] for name in spans.names], spans.labels)
        forms, tags = pick(table.form, rows), [table.tags[tag] for tag in pick(table.tag, rows)]
        latin, lemmas = fold.each(fold.latin, forms), fold.each(fold.latin, pick(table.lemma, rows))
        runs = [(slice(*edge), kind) for edge, kind in zip(pairwise(edges.tolist()), kinds, strict=True)]
        changed = [piece for run, kind in runs for piece in self.pieces(latin[run], lemmas[run], tags[run], kind)]
        written = in_script(changed, forms, self._script) if self._script or latin != forms else changed
        for run, kind in runs if not self._script else ():
            if kind in _UNINFLECTED:
                written[run] = map(fold.unbroken, forms[run])
        is_spaced = tokens.starts[places] > tokens.ends[places - 1]
        is_spaced[edges[:-1]] = False
        spaced = [*map(add, pick(("", " "), is_spaced), written)]
        return ["".join(spaced[run]) for run, _ in runs]

    def pieces(self, pieces: list[str], lemmas: list[str], tags: list[Tag], kind: str) -> list[str]:
        """One span's words, in Latin script, with those that inflect put into the nominative."""
        inflects = kind not in _UNINFLECTED
        for index, tag in enumerate(tags):
            if tag.pos == "PREP" and index and kind not in COMPOUND_POS and kind != "PER":
                break
            if tag.pos == "A" and pieces[index + 1 : index + 2] == ["-"] and pieces[index][-1:] == "o":
                continue  # the first half of `obalno-kraške`
            if inflects and tag.pos in ("N", "A", "NUM", "PRO"):
                # The lemma of a place such as `Vinkovci` is a plural. That of a people is not, and `Srbi` stays one.
                has_own_lemma = len(tags) == 1 and kind not in ("PER", "MISC")
                pieces[index] = self._nominative(pieces[index], lemmas[index], tag, has_own_lemma)
                if tag.pos == "N" and kind != "PER":
                    # Past the head, only a name that agrees with it inflects: `Bosne i Hercegovine`.
                    inflects = kind == "LOC" and [each.pos for each in tags[index + 1 : index + 3]] == ["CONJ", "N"]
        if kind in COMPOUND_POS and lemmas[0].islower():
            pieces[0] = pieces[0].lower()
        return pieces

    def _nominative(self, word: str, lemma: str, tag: Tag, has_own_lemma: bool) -> str:
        is_singular, is_nominative = _number_and_case(tag)
        if tag.pos == "N" and (is_singular or (has_own_lemma and lemma[:1].isupper())):
            result = lemma
        elif is_nominative:
            return word
        else:
            result = self._nominatives.apply(tag.msd, word.capitalize() if word.isupper() else word)
        return result[:1].upper() + result[1:] if word[:1].isupper() else result


@cache
def _number_and_case(tag: Tag) -> tuple[bool, bool]:
    values = feature_values(tag)
    return values.get("Number", "Sing") == "Sing", values.get("Case", "Nom") == "Nom"


def _cased(lemmas: list[str], text: str, kind: str) -> str:
    """A name keeps its capital, though the dictionary may have only the common phrase: `Savezna vlada`."""
    is_name = kind[:1].isupper() and kind not in COMPOUND_POS and text[:1].isupper()
    lemma = max(lemmas, key=lambda each: each[0].isupper() == is_name) if len(lemmas) > 1 else lemmas[0]
    if kind == "LOC" and text[:1].islower() and not text.islower():
        return lemma[0].lower() + lemma[1:]  # `zahodna Evropa`
    if not is_name:
        return lemma
    # It also keeps those of its later words: `Hrvatski Telekom`.
    words, written = lemma.split(" "), text.split()
    capitals = [each.istitle() for each in written] if len(written) == len(words) else [False] * len(words)
    pairs = zip(words, [True, *capitals[1:]], strict=True)
    return " ".join([word[:1].upper() + word[1:] if has_capital else word for word, has_capital in pairs])


def entry_rows(compounds: CompoundHits, spans: Spans) -> list[range]:
    """For each span, the rows of the entries that cover exactly its tokens."""
    listed, wanted = (each.starts * np.int64(1 << 32) + each.ends for each in (compounds, spans))
    return [*map(range, listed.searchsorted(wanted).tolist(), listed.searchsorted(wanted, "right").tolist())]
