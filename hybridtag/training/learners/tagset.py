"""A model's tags, and the parts through which they share weights."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Sequence

import numpy as np

from hybridtag.core.arrays import Array
from hybridtag.core.batch import Tag
from hybridtag.crf.factored import Sharing
from hybridtag.errors import InputError
from hybridtag.formats.corpus import UNIT_POS, Sentence
from hybridtag.tagsets.msd import inventory, unit_pos
from hybridtag.tagsets.ud import to_ud
from hybridtag.training.data.corpora import UNKNOWN
from hybridtag.words.summary import feature_values

MAX_TAGS = 4000
_IMPLIED_SHARE = 0.9
_AGREEING = ("Case", "Gender", "Number")


def collect_tags(sentences: Iterable[Sentence], family: str | None, whole: bool) -> list[Tag]:
    """The corpora's tags or, for a dictionary's sake, the family's `whole` tagset: news has no aorist."""
    columns: defaultdict[str, Counter[tuple[str, str]]] = defaultdict(Counter)
    for sentence in sentences:
        for msd, upos, feats in zip(sentence.msds, sentence.upos, sentence.feats, strict=True):
            columns[msd][upos, feats] += 1
    columns.pop(UNKNOWN, None)
    if not columns:
        kind = f"MULTEXT-East tags of '{family}' in XPOS" if family else "tags in XPOS or UPOS"
        raise InputError(f"the corpora have no {kind}")
    if len(columns) > MAX_TAGS:
        raise InputError(f"the corpora have {len(columns):,} tags; the limit is {MAX_TAGS:,}")
    if family:
        return [
            Tag(msd, *to_ud(msd, "", family), unit_pos(msd)) for msd in sorted(inventory(family) if whole else columns)
        ]
    usual = [(msd, *_implied(columns[msd])) for msd in sorted(columns)]
    return [Tag(msd, upos, feats, msd if upos == UNKNOWN else UNIT_POS.get(upos, upos)) for msd, upos, feats in usual]


def _implied(columns: Counter[tuple[str, str]]) -> tuple[str, str]:
    """A tag's usual UPOS, and the features that nearly all its words have: `NOUN` says nothing of gender."""
    upos: Counter[str] = Counter()
    features: Counter[str] = Counter()
    for (part, feats), count in columns.items():
        upos[part] += count
        features.update(dict.fromkeys(feats.split("|"), count))
    kept = [feature for feature, count in features.items() if count >= _IMPLIED_SHARE * upos.total()]
    return upos.most_common(1)[0][0], "|".join(sorted(kept, key=str.lower)) or UNKNOWN


def label_parts(tags: Sequence[Tag]) -> Array:
    """int32 [tags, k]: each tag's vector is the sum of these parts' vectors."""
    numbers: dict[Hashable, int] = {}
    rows = [[numbers.setdefault(part, len(numbers)) for part in _views(tag).items()] for tag in tags]
    return np.array(rows, np.int32)


def sharing(tags: Sequence[Tag]) -> Sharing:
    edge = Tag("", "", "_", "")
    views = [_views(tag) for tag in (*tags, edge)]
    coded = {name: _numbered(view[name] for view in views) for name in views[0]}

    def pairs(left: str, right: str) -> Array:
        crossed: Array = coded[left][:, None] * (coded[right].max() + 1) + coded[right]
        return crossed

    # For each of case, gender and number: 0 if either tag lacks it, 1 if they differ, 2 if they agree.
    values = [feature_values(tag) for tag in (*tags, edge)]
    agreement = np.zeros((len(values), len(values)), np.int32)
    for name in _AGREEING:
        value = _numbered([None, *(each.get(name) for each in values)])[1:]
        agreement = agreement * 3 + np.outer(value > 0, value > 0) * (1 + (value[:, None] == value))
    layers = [
        *(pairs(name, name) for name in ("tag", "type", "case of type", "inflection", "verb")),
        *(pairs("tag", "type"), pairs("type", "tag")),
        *(pairs("type", "type") * 27 + agreement, pairs("category", "category") * 27 + agreement),
    ]
    starts = np.cumsum([0, *(layer.max() + 1 for layer in layers)])
    stacked = np.stack([(layer + start).astype(np.int32) for layer, start in zip(layers, starts, strict=False)], -1)
    return Sharing(label_parts(tags), stacked)


def _views(tag: Tag) -> dict[str, Hashable]:
    values = feature_values(tag)
    case, gender, number = (values.get(name) for name in _AGREEING)
    return {
        "tag": tag.msd,
        "category": tag.pos,
        "type": tag.msd[:2],
        "case": case,
        "case of type": (tag.pos, case),
        "inflection": (gender, number, case),
        "gender and number": (gender, number),
        "verb": (tag.pos, number, values.get("Person"), values.get("VerbForm"), values.get("Mood")),
        "rest": (tag.pos, *(value for name, value in values.items() if name not in (*_AGREEING, "Person"))),
    }


def _numbered(values: Iterable[Hashable]) -> Array:
    numbers: dict[Hashable, int] = {}
    return np.array([numbers.setdefault(value, len(numbers)) for value in values], np.int32)
