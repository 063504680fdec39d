"""What a tagged corpus shows of its words and names, counted into a table that is small enough to keep."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from hybridtag.formats.corpus import Sentence
from hybridtag.text import fold

MAX_WORD = 50  # letters
MAX_USES = 3_000_000  # past this, the rarest are forgotten
WORD = re.compile(r"[^\W\d_]{2,}(?:-[^\W\d_]+)*")
MAX_ACRONYM = 5  # letters
ENTITY_MARKERS = {"PER": "+Hum", "LOC": "+Top", "ORG": "+Org"}
_MAX_NAME = 8  # words
_MAX_DOCUMENT = 200  # sentences that vote on a dialect together
_ACCUSATIVE = re.compile(r"N...a|A....a|Pp3.sa")


class WordUse(NamedTuple):
    """One way in which a word was read. The lemma may be a tagger's guess."""

    form: str  # in Latin script, without the capital that opens a sentence
    lemma: str
    msd: str
    # In an entity: its label, or `PER first`, `PER last`, `ORG part`... if it has several words.
    # Of a verb: `object` before an accusative, and `main` where no conjunction subordinates it.
    context: str = ""
    dialect: str = ""  # of the document: Ek or Ijk


class Name(NamedTuple):
    """An entity of several words."""

    forms: tuple[str, ...]
    msds: tuple[str, ...]
    label: str


@dataclass
class CorpusEvidence:
    uses: Counter[WordUse] = field(default_factory=Counter)
    names: Counter[Name] = field(default_factory=Counter)

    def add(self, sentences: Iterable[Sentence], dialects: Mapping[str, str]) -> None:
        """Count sentences. `dialects` has the markers of the lemmas that belong to one dialect."""
        for document in _documents(sentences):
            rows = [row for sentence in document for row in self._read(sentence)]
            votes = Counter(dialects[lemma] for _, lemma, _, _ in rows if lemma in dialects).most_common(2)
            clear = votes and (len(votes) == 1 or votes[0][1] > 2 * votes[1][1])
            dialect = votes[0][0] if clear else ""
            self.uses.update(WordUse(*row, dialect) for row in rows)
            self.forget_rare()

    def update(self, other: "CorpusEvidence") -> None:
        self.uses.update(other.uses)
        self.names.update(other.names)

    def forget_rare(self) -> None:
        if len(self.uses) > MAX_USES:
            self.uses = Counter(dict(self.uses.most_common(MAX_USES // 2)))
        if len(self.names) > MAX_USES:
            self.names = Counter(dict(self.names.most_common(MAX_USES // 2)))

    def _read(self, sentence: Sentence) -> Iterator[tuple[str, str, str, str]]:
        """Count the names of a sentence, and yield its words."""
        forms, lemmas = fold.each(fold.latin, sentence.forms), fold.each(fold.latin, sentence.lemmas)
        msds, contexts = sentence.msds, _verb_contexts(sentence.msds)
        for start, end, label in sentence.entities or ():
            contexts[start:end] = _entity_contexts(label, end - start)
            if 1 < end - start <= _MAX_NAME and label != "PER":
                self.names[Name(tuple(forms[start:end]), tuple(msds[start:end]), label)] += 1
        for form, lemma, msd, context in zip(forms, lemmas, msds, contexts, strict=True):
            if len(form) <= MAX_WORD and WORD.fullmatch(form) and msd != "_":
                is_name = msd.startswith(("Np", "X", "Y")) or lemma[:1].isupper()
                yield form if is_name else form.lower(), lemma, msd, context


def common_msd(msd: str) -> str:
    """Paradigms give every noun the MSDs of a common one."""
    return "Nc" + msd[2:] if msd.startswith("Np") else msd


def _entity_contexts(label: str, length: int) -> list[str]:
    if length == 1:
        return [label]
    if label == "PER":
        return ["PER first", *["PER part"] * (length - 2), "PER last"]
    return [f"{label} part"] * length


def _verb_contexts(msds: list[str]) -> list[str]:
    contexts, subordinate = [""] * len(msds), False
    for at, msd in enumerate(msds):
        if msd == "Cs":
            subordinate = True
        elif msd.startswith("Vm"):
            has_object = at + 1 < len(msds) and _ACCUSATIVE.match(msds[at + 1])
            contexts[at] = " ".join(["main"] * (not subordinate) + ["object"] * bool(has_object))
    return contexts


def _documents(sentences: Iterable[Sentence]) -> Iterator[list[Sentence]]:
    document: list[Sentence] = []
    for sentence in sentences:
        if document and (sentence.starts_document or len(document) == _MAX_DOCUMENT):
            yield document
            document = []
        document.append(sentence)
    yield document
