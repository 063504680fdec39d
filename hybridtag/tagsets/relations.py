"""What Universal Dependencies allows of each relation, as its validator has it, in tables for the tree search."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from hybridtag.core.arrays import Array
from hybridtag.core.batch import Tag

HEAD_BEFORE, HEAD_AFTER, AT_ROOT = 0, 1, 2
# A word's traits. All but NEGATIVE are asked of a head, and CLAUSE depends on its other dependents.
ANY, NEGATIVE, POSSESSIVE, NOT_NOMINAL, NOT_PROPER, CLAUSE, PUNCTUATION = 1, 2, 4, 8, 16, 32, 64


def _sets(**lists: str) -> dict[str, set[str]]:
    return {name: set(words.split()) for name, words in lists.items()}


UNIVERSAL = _sets(
    all="acl advcl advmod amod appos aux case cc ccomp clf compound conj cop csubj dep det discourse dislocated expl "
    "fixed flat goeswith iobj list mark nmod nsubj nummod obj obl orphan parataxis punct reparandum root vocative xcomp"
)["all"]
_SUBTYPES = _sets(
    sr="acl:relcl advcl:relcl advmod:emph det:numgov det:poss nummod:gov obl:arg",
    hr="advmod:emph aux:pass csubj:pass det:numgov det:poss expl:pv flat:foreign nsubj:pass nummod:gov",
    sl="cc:preconj conj:extend det:poss discourse:filler flat:foreign flat:name parataxis:discourse parataxis:restart",
)
# The parts of speech that alone can have a relation, and those that cannot.
_ONLY_FOR = _sets(
    det="DET PRON",
    nummod="NUM NOUN SYM",
    advmod="ADV ADJ CCONJ DET PART SYM",
    expl="PRON DET PART",
    aux="AUX",
    cop="AUX",  # our languages have no other copula
    punct="PUNCT",
    goeswith="",  # its word could have no lemma and no tag
)
_NEVER_FOR = _sets(
    case="PROPN ADJ PRON DET NUM AUX",
    mark="NOUN PROPN ADJ PRON DET NUM AUX INTJ",
    cc="NOUN PROPN ADJ PRON DET NUM VERB AUX INTJ",
    fixed="PROPN",
)
_HEAD_FIRST = ("conj", "fixed", "flat", "appos")
# The only relations of a function word's dependents.
_OF_ANY_LEAF = "reparandum conj punct"
_UNDER_LEAF = _sets(
    **dict.fromkeys(("mark", "case", "clf"), f"{_OF_ANY_LEAF} fixed cc advmod obl"),
    **dict.fromkeys(("aux", "cop"), f"{_OF_ANY_LEAF} fixed cc"),
    det=f"{_OF_ANY_LEAF} fixed cc advmod obl det case clf flat compound discourse parataxis",
    cc=f"{_OF_ANY_LEAF} fixed",
    fixed=_OF_ANY_LEAF,
    punct="punct",
)
_NOMINAL = ("nsubj", "obj", "iobj", "obl", "vocative", "dislocated", "expl", "nmod")
_CLAUSAL = ("conj", "parataxis", "root", "csubj", "ccomp", "advcl", "acl", "reparandum")
_SLOTS = {"nsubj": 1, "csubj": 1, "obj": 2}


class RelationRules(NamedTuple):
    under: Array  # uint8 [the head's relation, the dependent's] the traits of which any one permits the pair
    slots: Array  # uint8 [relations] a head has one dependent at most in each slot but 0
    makes_clause: Array  # bool [relations] whether it shows that its head is a predicate


class RelationScheme:
    """The relations of one parser. Without `follows_ud`, the only rule is that `root` is the root's alone."""

    def __init__(self, names: Sequence[str], has_ud_tags: bool) -> None:
        self.names, self._bases = list(names), [_base(name) for name in names]
        self.follows_ud = has_ud_tags and {"root", "punct"} <= set(self._bases) <= UNIVERSAL
        bases = self._bases if self.follows_ud else ["dep"] * len(names)
        slots = [0 if name.endswith(":outer") else _SLOTS.get(base, 0) for name, base in zip(names, bases, strict=True)]
        self.rules = RelationRules(
            np.array([[_permitting(above, below) for below in bases] for above in bases], np.uint8),
            np.array(slots, np.uint8),
            np.array([base in ("cop", "nsubj", "csubj") for base in bases]),
        )

    def traits(self, tag: Tag) -> int:
        features = tag.feats.split("|")
        return (
            ANY
            | NEGATIVE * (tag.upos in ("PART", "ADV") and "Polarity=Neg" in features)
            | POSSESSIVE * ("Poss=Yes" in features)
            | NOT_NOMINAL * (tag.upos not in ("NOUN", "PROPN", "PRON"))
            | NOT_PROPER * (tag.upos != "PROPN")
            | PUNCTUATION * (self.follows_ud and tag.upos == "PUNCT")
        )

    def choices(self, upos: str) -> Array:
        """bool [3, relations]: those of such a word, with its head before it, after it, and at the root."""
        is_root = np.array([base.lower() == "root" for base in self._bases])
        before = after = ~is_root
        if self.follows_ud:
            before = before & [_suits(base, upos) for base in self._bases]
            after = before & [base not in _HEAD_FIRST for base in self._bases]
        return np.array([each if each.any() else ~each for each in (before, after, is_root)])

    def in_language(self, lang: str) -> list[str]:
        """The names, without the subtypes that UD has for another of our languages and not for this one."""
        others = set().union(*_SUBTYPES.values()) - _SUBTYPES[lang] if self.follows_ud and lang in _SUBTYPES else ()
        return [_base(name) if name in others else name for name in self.names]


def _base(name: str) -> str:
    return name.partition(":")[0]


def _suits(relation: str, upos: str) -> bool:
    if upos == "PUNCT":
        return relation == "punct"
    return upos in _ONLY_FOR.get(relation, (upos,)) and upos not in _NEVER_FOR.get(relation, ())


def _permitting(above: str, below: str) -> int:
    if below not in _UNDER_LEAF.get(above, (below,)):
        if above == "det" and below in ("appos", "acl", "nmod"):
            return POSSESSIVE
        return NEGATIVE if below == "advmod" and above != "punct" else 0
    if below == "obl" and above in _NOMINAL:
        return NOT_NOMINAL | CLAUSE
    if below == "orphan" and above not in _CLAUSAL:
        return 0
    return NOT_PROPER if below == "fixed" else ANY
