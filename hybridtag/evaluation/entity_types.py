"""The entity types of other corpora, in our conventions."""

from collections.abc import Collection

CORE = ("PER", "LOC", "ORG")
MEASURES = ("TIME", "AMOUNT")

# Dates and money are only some of the times and amounts, and their spans are not ours: they count by overlap alone.
PARTIAL = ("DATE", "MONEY")

_LEGAL = {"TOP": "LOC", "ADR": "LOC", "COURT": "ORG", "INST": "ORG", "COM": "ORG", "ORGOTH": "ORG"}
_LEGAL_OTHERS = ("LAW", "REF", "CONTACT", "IDCOM", "IDOTH", "IDPER", "IDTAX", "NUMACC", "NUMCAR", "NUMDOC", "NUMPLOT")
_TYPES: dict[str, str | None] = {
    "DERIV-PER": "PER",
    "ROLE": None,
    **dict.fromkeys(["WORK", "EVENT", "PRODUCT", "DEMO"], "MISC"),
    **_LEGAL,
    **dict.fromkeys(_LEGAL_OTHERS),
}


def our_type(label: str, first_word: str, labels_in_file: Collection[str]) -> str | None:
    """Our name for a span's label, or None if we take it for no entity. An unknown label stays as it is."""
    if label == "DEMO" and not first_word[:1].isupper():
        return None  # an adjective
    if label == "MISC" and any(legal in labels_in_file for legal in _LEGAL):
        return None
    return _TYPES.get(label, label)
