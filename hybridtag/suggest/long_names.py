"""The places and organisations of several words in a tagged corpus, as DELAC lines to review."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator

from hybridtag.lexicon.dictionaries import Dictionaries
from hybridtag.suggest.attestations import ENTITY_MARKERS, WORD, CorpusEvidence, Name
from hybridtag.suggest.lemma_lists import try_build
from hybridtag.suggest.unknown_words import Suggestion
from hybridtag.tagsets.msd import attributes, is_valid

# A name's shape has a letter a word: A and N for adjectives and nouns in the nominative, O for those in another case,
# and X for the rest. Of the classes that fit, the one whose forms are attested most often is taken, or else the first.
_SHAPES = {
    "NC_AN": "AN", "NC_AAN": "AAN", "NC_AAAN": "AAAN", "NC_ANX": "AN.+", "NC_AANX": "AAN.+", "NC_AAANX": "AAAN.+",
    "NC_AXAN": "AXAN", "NC_AXANX": "AXAN.+", "NC_NX": "N[OX].*|NN.+", "NC_XN": "[NX]+N|X+", "NC_NN": "NN",
    "NC_NXN": "NXN", "NC_ANN": "ANN", "NC_NAN": "NAN", "NC_X": "N+",
}  # fmt: skip


def long_names(
    family: str, evidence: CorpusEvidence, dictionaries: Dictionaries, min_count: int = 1
) -> list[Suggestion]:
    """One line for each unknown name that occurs in the nominative, the most frequent first."""
    readings: dict[str, Counter[Name]] = defaultdict(Counter)
    for name, count in evidence.names.items():
        is_whole = not name.msds[-1].startswith(("S", "C"))
        if is_whole and name.label in ENTITY_MARKERS and name.forms[0][0].isupper() and all(map(_is_word, name.forms)):
            readings[" ".join(name.forms)][name] += count
    texts = [text for text in readings if not text.isupper()]
    hits = dictionaries.lookup(texts)
    counts = {
        text: readings[text].total()
        for at, text in enumerate(texts)
        if not any("NProp" in description.markers for _, description, _ in hits.readings(at))
    }
    candidates = [
        max(options, key=lambda each: each.frequency)
        for text in counts
        if (options := list(_lines(family, text, readings[text], counts)))
    ]
    found, taken = [], set[str]()
    for each in sorted(candidates, key=lambda each: (-each.frequency, each.line)):
        if each.frequency >= min_count and each.line.partition(",")[0] not in taken:
            found.append(each)
            taken.update(each.forms)
    return found


def _is_word(form: str) -> bool:
    return bool(WORD.fullmatch(form)) or (len(form) == 1 and form.isalpha())


def _lines(family: str, text: str, readings: Counter[Name], counts: dict[str, int]) -> Iterator[Suggestion]:
    labels: Counter[str] = Counter()
    for name, count in readings.items():
        labels[name.label] += count
    markers = "+NProp" + ENTITY_MARKERS[labels.most_common(1)[0][0]]
    shapes = {"".join(_letter(msd, family) for msd in name.msds) for name in readings}
    foreign = all(msd.startswith("X") for msd in readings.most_common(1)[0][0].msds)
    for class_name, pattern in _SHAPES.items():
        if any(re.fullmatch(pattern, shape) and (foreign or shape.strip("X")) for shape in shapes):
            line = f"{text},{class_name}{markers}"
            forms = {entry.form for entry in try_build(line, family)}.intersection(counts)
            if forms:
                ranked = tuple(sorted(forms, key=lambda form: (-counts[form], form)))
                yield Suggestion(line, sum(counts[form] for form in forms), 0.0, ranked)


def _letter(msd: str, family: str) -> str:
    declines = msd.startswith(("N", "A", "Mlo")) and is_valid(msd, family)
    if not declines:
        return "X"
    if attributes(msd, family).get("Case") != "nominative":
        return "O"
    return "N" if msd[0] == "N" else "A"
