"""A lexicon of a training corpus's own words, compounds and names, for a language that we have no dictionary of."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from hybridtag.formats.corpus import Sentence
from hybridtag.lexicon.entry import Entry
from hybridtag.training.data.corpora import CorpusPassage

_MARKERS = {"PER": ("NProp", "Hum"), "LOC": ("NProp", "Top"), "ORG": ("NProp", "Org")}


def corpus_entries(passages: Sequence[CorpusPassage]) -> list[Entry]:
    """Entries that training can cross-fit, by hiding from each fold the lemmas that no other fold has.

    So a form is its own lemma. And a reading that one fold alone gives to a word that others have too is left
    out: it could not be hidden, and would tell that fold its own answer.
    """
    entry_folds: defaultdict[Entry, set[int]] = defaultdict(set)
    form_folds: defaultdict[str, set[int]] = defaultdict(set)
    for passage in passages:
        for sentence in passage.sentences:
            for entry in _entries(sentence):
                entry_folds[entry].add(passage.fold)
                form_folds[entry.form.lower()].add(passage.fold)
    return sorted(
        entry for entry, folds in entry_folds.items() if len(folds) > 1 or form_folds[entry.form.lower()] == folds
    )


def _entries(sentence: Sentence) -> Iterator[Entry]:
    glued = sentence.glued

    def entry(start: int, end: int, pos: str, markers: tuple[str, ...]) -> Entry:
        forms = sentence.forms[start:end]
        text = "".join(" " * (not tight) + form for tight, form in zip(glued[start:end], forms, strict=True))
        return Entry(text.strip(), " ".join(forms), pos, markers)

    yield from (entry(index, index + 1, tag, ()) for index, tag in enumerate(sentence.msds))
    yield from (entry(start, end, pos, ("Comp",)) for start, end, pos in sentence.compounds or ())
    yield from (entry(start, end, "N", _MARKERS.get(kind, ("NProp",))) for start, end, kind in sentence.entities or ())
