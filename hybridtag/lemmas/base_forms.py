"""The base form of a name or compound: `Novom Sadu` gives `Novi Sad`, `reda vožnje` gives `red vožnje`."""

from collections.abc import Sequence
from dataclasses import dataclass

from hybridtag.arrays import Array
from hybridtag.batch import Spans, Tag, Tokens, Words
from hybridtag.features.summary import feature_values
from hybridtag.lemmas.script import in_script
from hybridtag.lemmas.suffix_rules import SuffixRules
from hybridtag.lexicon.entry import CompoundHits
from hybridtag.text import fold

_UNINFLECTED = ("TIME", "AMOUNT", "ADV", "PREP", "CONJ", "PAR", "INT", "NUM")


@dataclass(frozen=True)
class BaseForms:
    nominatives: SuffixRules  # to the nominative of the same gender and number
    script: str | None

    def __call__(
        self, source: str, tokens: Tokens, word: Array, table: Words, compounds: CompoundHits, spans: Spans
    ) -> list[str]:
        """A dictionary's lemma where one covers the span; else the words up to the head go into the nominative."""
        extents = zip(compounds.starts.tolist(), compounds.ends.tolist(), strict=True)
        listed = dict(reversed(list(zip(extents, compounds.lemmas, strict=True))))
        starts, ends, words = tokens.starts.tolist(), tokens.ends.tolist(), word.tolist()
        known: dict[tuple[object, ...], str] = table.rendered.setdefault("base forms", {})
        results = []
        for start, end, label in zip(*(array.tolist() for array in spans[:3]), strict=True):
            kind, text = spans.names[label].split(".")[0], source[starts[start] : ends[end - 1]]
            key = (kind, text, *words[start:end])
            if key not in known:
                if (start, end) in listed and kind not in ("TIME", "AMOUNT"):
                    known[key] = in_script(listed[start, end], text, self.script)
                else:
                    gaps = [" " * (starts[at] > ends[at - 1]) for at in range(start + 1, end)]
                    pieces = self._pieces(table, words[start:end], kind)
                    known[key] = "".join(gap + piece for gap, piece in zip(["", *gaps], pieces, strict=True))
            results.append(known[key])
        if len(known) > 50_000:
            known.clear()
        return results

    def _pieces(self, table: Words, words: Sequence[int], kind: str) -> list[str]:
        pieces, inflects = [], kind not in _UNINFLECTED
        for index, word in enumerate(words):
            form, tag = table.form[word], table.tags[table.tag[word]]
            piece = fold.latin(form)
            if inflects and tag.pos in ("N", "A", "NUM", "PRO"):
                piece = self._nominative(piece, fold.latin(table.lemma[word]), tag, alone=len(words) == 1)
                if tag.pos == "N" and kind != "PER":
                    # Past the head, only a name that agrees with it inflects: `Bosne i Hercegovine`.
                    following = [table.tags[table.tag[each]] for each in words[index + 1 : index + 3]]
                    inflects = kind == "LOC" and [each.pos for each in following] == ["CONJ", "N"]
            pieces.append(in_script(piece, form, self.script, tag.pos != "X"))
        return pieces

    def _nominative(self, word: str, lemma: str, tag: Tag, alone: bool) -> str:
        values = feature_values(tag)
        if tag.pos == "N" and (values.get("Number", "Sing") == "Sing" or (alone and lemma[0].isupper())):
            result = lemma
        elif values.get("Case", "Nom") == "Nom":
            return word
        else:
            result = self.nominatives.apply(tag.msd, word.capitalize() if word.isupper() else word)
        return (
            result[:1].upper() + result[1:]
            if word[0].isupper() and not (alone and lemma.islower() and tag.pos != "N")
            else result
        )
