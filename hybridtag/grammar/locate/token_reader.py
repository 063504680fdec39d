"""From tokens that are already cut, and perhaps tagged, to the matcher's input."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from hybridtag.core.archive import Archive
from hybridtag.core.arrays import Array, Growing, pick, ranges
from hybridtag.core.batch import Spans, Tokens
from hybridtag.grammar.locate.selection import Located
from hybridtag.grammar.locate.text_reader import MAX_TYPES, Resources, Scan, Scanner, cut_around_tags, glued_tokens
from hybridtag.grammar.match.text_automaton import Extras
from hybridtag.lexicon.descriptions import one_reading
from hybridtag.lexicon.entry import CompoundHits, Match
from hybridtag.text import fold
from hybridtag.text.alphabets import TAG

TaggedWord = tuple[str, str, str]  # form, lemma and tag


class CutText(NamedTuple):
    text: str
    tokens: Tokens
    # The rest is given only if masks are to see one reading of each token.
    word: Array | None = None  # int32 [tokens] indices into `words`
    words: Sequence[TaggedWord] = ()
    entities: Spans = Spans.empty()


class TokenScanner(Scanner):
    def __init__(self, archive: Archive, resources: Resources) -> None:
        super().__init__(archive, resources)
        self._word_numbers: dict[TaggedWord, int] = {}
        self._word_rows = Growing(np.int32, 2)

    def scan_tokens(self, given: CutText, text: str, rewritten: Sequence[Located]) -> Scan:
        """`text` is the given one, in which the earlier stages of a cascade have `rewritten` some stretches."""
        cut = self._read(given.text, *given.tokens)
        if given.word is None:
            rows, extras = self._rows_of(cut.types), self._compounds(given.text, cut)
        else:
            rows, extras = self._tagged_rows(given.words)[given.word], self._units(cut.compounds, given.entities)
        tokens = given.tokens
        if rewritten:
            tokens, rows, extras = self._rewrite(given, text, rewritten, rows, extras)
        types, glued = np.arange(len(rows), dtype=np.int32), glued_tokens(*tokens[:2])
        return self._lay_out(text, tokens, glued, rows, types, extras)

    def _tagged_rows(self, words: Sequence[TaggedWord]) -> Array:
        if len(self._word_numbers) > MAX_TYPES:
            self._word_numbers.clear()
            self._word_rows.truncate(0)
        numbers, dictionaries, describer = self._word_numbers, self._resources.dictionaries, self.recognizer.describer
        if new := [word for word in dict.fromkeys(words) if word not in numbers]:
            forms, lemmas = (fold.each(fold.latin, [word[column] for word in new]) for column in (0, 1))
            hits, readings = dictionaries.lookup(forms), []
            for place, (form, lemma, (_, _, tag)) in enumerate(zip(forms, lemmas, new, strict=True)):
                source = hits.entry_of(place, lemma, tag) if tag else None
                is_listed = source is not None or any(not match & Match.CASE for *_, match in hits.readings(place))
                readings.append((lemma, one_reading(form, lemma, tag, source, dictionaries.family), is_listed))
            numbers.update(zip(new, range(len(numbers), len(numbers) + len(new)), strict=True))
            self._word_rows.extend(self.recognizer.rows(forms, describer.tokens(forms, describer.readings(readings))))
        rows: Array = self._word_rows.view[list(map(numbers.__getitem__, words))]
        return rows

    def _units(self, compounds: CompoundHits, entities: Spans) -> Extras:
        """The entities, and the compounds as masks see them that name a lemma or marker. `<N>` is left to words."""
        describer, store = self.recognizer.describer, self.recognizer.store
        keys = list(zip(compounds.description.tolist(), compounds.lemmas, compounds.match.tolist(), strict=True))
        rows = {}
        for key in set(keys):
            description = self._resources.dictionaries.descriptions[key[0]]
            bare = describer.patterns.of_reading(description._replace(markers=()), "")
            own = describer.patterns.of_reading(description, key[1], is_compound=True) & ~bare
            rows[key] = store((0 if key[2] & Match.CASE else own & describer.public,))
        labels = [store((describer.entity(name),)) for name in entities.names]
        found = np.array([*map(rows.__getitem__, keys), *pick(labels, entities.labels)], np.int32)
        return Extras(np.append(compounds.starts, entities.starts), np.append(compounds.ends, entities.ends), found)

    def _rewrite(
        self, given: CutText, text: str, rewritten: Sequence[Located], rows: Array, extras: Extras
    ) -> tuple[Tokens, Array, Extras]:
        """Tokens outside the stretches only move. Inside one, a token that comes through unchanged keeps its row."""
        old_starts, old_ends, sentences = given.tokens
        stretches = np.array([match[:2] for match in rewritten], np.int32)
        firsts, lasts = old_ends.searchsorted(stretches[:, 0], "right"), old_starts.searchsorted(stretches[:, 1])
        shifts = np.cumsum([0, *(len(output) - (end - start) for start, end, output in rewritten)])
        moved = shifts[stretches[:, 1].searchsorted(old_starts, "right")]
        kept = np.setdiff1d(np.arange(len(rows)), ranges(firsts, lasts))
        inside = []
        for (start, _, output), shift, first, last in zip(rewritten, shifts.tolist(), firsts, lasts, strict=False):
            forms = [given.text[old_starts[token] : old_ends[token]] for token in range(first, last)]
            inside += [
                (start + shift + begin, start + shift + end, -1 if origin < 0 else first + origin)
                for begin, end, origin in self._aligned(output, forms)
            ]
        outside = np.column_stack([(old_starts + moved)[kept], (old_ends + moved)[kept], kept])
        table = np.concatenate([outside, np.array(inside, np.int64).reshape(-1, 3)]).astype(np.int32)
        starts, ends, origins = table[table[:, 0].argsort(kind="stable")].T.copy()
        rows, is_new = rows[origins], origins < 0
        rows[is_new] = self._rows_of(self._number(text, starts[is_new], ends[is_new]))
        places = np.full(len(old_starts), -1, np.int32)
        places[origins[~is_new]] = np.flatnonzero(~is_new)
        begins, finals = places[extras.starts], places[extras.ends - 1]
        whole = (begins >= 0) & (finals - begins == extras.ends - 1 - extras.starts)
        openings = starts.searchsorted((old_starts + moved)[sentences[:-1]])
        sentences = np.union1d(openings, [0, len(starts)]).astype(np.int32)
        return Tokens(starts, ends, sentences), rows, Extras(begins[whole], finals[whole] + 1, extras.rows[whole])

    def _aligned(self, output: str, forms: list[str]) -> list[tuple[int, int, int]]:
        """The start and end of each token of an output, and its place among the `forms` that it replaced, or -1."""
        if TAG.fullmatch(output):
            return [(0, len(output), -1)]
        assert self._resources.tokenizer
        starts, ends, _ = cut_around_tags(output, self._resources.tokenizer)
        tokens, done = [], 0
        for start, end in zip(starts.tolist(), ends.tolist(), strict=True):
            origin = next((place for place in range(done, len(forms)) if forms[place] == output[start:end]), -1)
            tokens.append((start, end, origin))
            done = max(done, origin + 1)
        return tokens
