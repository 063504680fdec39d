"""The base form of a name or compound: `Novom Sadu` gives `Novi Sad`, `reda vožnje` gives `red vožnje`."""

from bisect import bisect_left, bisect_right
from itertools import accumulate, pairwise

from hybridtag.core.arrays import Array, pick
from hybridtag.core.batch import Spans, Tag, Tokens, Words
from hybridtag.core.spans import LabelledRun, listed
from hybridtag.lemmas.script import in_script
from hybridtag.lemmas.suffix_rules import SuffixRules
from hybridtag.lexicon.entry import CompoundHits
from hybridtag.text import fold
from hybridtag.units.labels import COMPOUND_POS, MEASURES
from hybridtag.words.summary import feature_values

_UNINFLECTED = (*MEASURES, "ADV", "PREP", "CONJ", "PAR", "INT", "NUM")
_MAX_REMEMBERED = 50_000


class BaseForms:
    """Serves the rows of one `Words`."""

    def __init__(self, table: Words, nominatives: SuffixRules, script: str | None) -> None:
        self._table, self._script = table, script
        self._nominatives = nominatives  # to the nominative of the same gender and number
        self._known: dict[tuple[str, str, bytes], str] = {}

    def __call__(self, source: str, tokens: Tokens, word: Array, compounds: CompoundHits, spans: Spans) -> list[str]:
        """A dictionary's lemma where one covers the span; else the words up to the head go into the nominative."""
        if len(self._known) > _MAX_REMEMBERED:
            self._known = {}
        keys, known, unlisted = [], self._known, {}
        for first, last, label in listed(spans):
            text = source[tokens.starts.item(first) : tokens.ends.item(last - 1)]
            keys.append(key := (label, text, word[first:last].tobytes()))
            if key not in known and key not in unlisted:
                kind = label.partition(".")[0]
                if kind not in MEASURES and (lemmas := entry_lemmas(compounds, first, last)):
                    known[key] = in_script([_cased(lemmas, text, kind)], [text], self._script)[0]
                else:
                    unlisted[key] = first, last, kind
        if unlisted:
            known.update(zip(unlisted, self._from_words(tokens, word, list(unlisted.values())), strict=True))
        return [known[key] for key in keys]

    def _from_words(self, tokens: Tokens, word: Array, spans: list[LabelledRun]) -> list[str]:
        """All the spans' words change script together."""
        table, places = self._table, [token for first, last, _ in spans for token in range(first, last)]
        rows, edges = word.take(places), list(accumulate((last - first for first, last, _ in spans), initial=0))
        forms, tags = pick(table.form, rows), [table.tags[tag] for tag in pick(table.tag, rows)]
        latin, lemmas = fold.each(fold.latin, forms), fold.each(fold.latin, pick(table.lemma, rows))
        runs = [(slice(*edge), span) for edge, span in zip(pairwise(edges), spans, strict=True)]
        changed = [piece for run, span in runs for piece in self.pieces(latin[run], lemmas[run], tags[run], span[2])]
        written, results = in_script(changed, forms, self._script), []
        for run, (first, last, kind) in runs:
            lead, *others = (
                map(fold.unbroken, forms[run]) if kind in _UNINFLECTED and not self._script else written[run]
            )
            gaps = (tokens.starts.item(token) > tokens.ends.item(token - 1) for token in range(first + 1, last))
            results.append(lead + "".join(" " * gap + piece for gap, piece in zip(gaps, others, strict=True)))
        return results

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
        values = feature_values(tag)
        if tag.pos == "N" and (values.get("Number", "Sing") == "Sing" or (has_own_lemma and lemma[:1].isupper())):
            result = lemma
        elif values.get("Case", "Nom") == "Nom":
            return word
        else:
            result = self._nominatives.apply(tag.msd, word.capitalize() if word.isupper() else word)
        return result[:1].upper() + result[1:] if word[:1].isupper() else result


def _cased(lemmas: list[str], text: str, kind: str) -> str:
    """A name keeps its capital, though the dictionary may have only the common phrase: `Savezna vlada`."""
    is_name = kind[:1].isupper() and kind not in COMPOUND_POS and text[:1].isupper()
    lemma = max(lemmas, key=lambda each: each[0].isupper() == is_name)
    if kind == "LOC" and text[:1].islower() and not text.islower():
        return lemma[0].lower() + lemma[1:]  # `zahodna Evropa`
    if not is_name:
        return lemma
    # It also keeps those of its later words: `Hrvatski Telekom`.
    words, written = lemma.split(" "), text.split()
    capitals = [each.istitle() for each in written] if len(written) == len(words) else [False] * len(words)
    pairs = zip(words, [True, *capitals[1:]], strict=True)
    return " ".join([word[:1].upper() + word[1:] if has_capital else word for word, has_capital in pairs])


def entry_lemmas(compounds: CompoundHits, first: int, last: int) -> list[str]:
    """The lemmas of the entries that cover exactly these tokens."""
    starts, ends = compounds.starts.data, compounds.ends.data
    rows = range(bisect_left(starts, first), bisect_right(starts, first)) if last - first > 1 else ()
    return [compounds.lemmas[row] for row in rows if ends[row] == last]
