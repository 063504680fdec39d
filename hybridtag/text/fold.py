"""Folding of script, invisible characters and diacritics, for analysis only: forms are never altered."""

import re
import unicodedata
from collections.abc import Callable, Sequence

_CYRILLIC = "абвгдђежзијклљмнњопрстћуфхцчџш"
_LATIN = "a b v g d đ e ž z i j k l lj m n nj o p r s t ć u f h c č dž š".split()  # noqa: SIM905
_INVISIBLE = "\u00ad\u200b\u200c\u200d\u200e\u200f\u2060\ufeff"

_LETTERS = dict(zip(_CYRILLIC, _LATIN, strict=True))
_LETTERS |= {cyrillic.upper(): latin.capitalize() for cyrillic, latin in _LETTERS.items()}
_LIGATURES = {
    "ǆ": "dž",
    "ǅ": "Dž",
    "Ǆ": "DŽ",
    "ǉ": "lj",
    "ǈ": "Lj",
    "Ǉ": "LJ",
    "ǌ": "nj",
    "ǋ": "Nj",
    "Ǌ": "NJ",
}
_LOOKALIKES = {"ð": "đ", "Ð": "Đ", "ﬁ": "fi", "ﬂ": "fl", "’": "'", "ʼ": "'", "\u0313": "'", "‐": "-", "‑": "-"}
_ACCENTED = dict(zip("ѐѝӣӯЀЍӢӮ", "eiiuEIIU", strict=True))  # Cyrillic vowels that Unicode has with a stress mark
_UNCHANGED = {point: point for point in range(0x180)}  # `translate` is slow on characters that its table lacks
_TO_LATIN = _UNCHANGED | str.maketrans(_LETTERS | _ACCENTED | _LIGATURES | _LOOKALIKES | dict.fromkeys(_INVISIBLE, ""))
_TO_CYRILLIC = _UNCHANGED | str.maketrans({latin: cyrillic for cyrillic, latin in _LETTERS.items() if len(latin) == 1})
_DIGRAPHS = [(latin, cyrillic) for cyrillic, latin in _LETTERS.items() if len(latin) == 2]
_DIGRAPHS += [("LJ", "Љ"), ("NJ", "Њ"), ("DŽ", "Џ")]

_MAY_CHANGE = re.compile("[^\x00-¬®-ÏÑ-ïñ-ſ–—„“”…]")  # all but the usual characters of Latin text
_CAPITAL_DIGRAPH = re.compile("[ЉЊЏ](?:(?=[Ђ-ЯA-Z])|(?<=[Ђ-ЯA-Z].)(?![а-џa-z]))")
_STRESS = "[\u0300\u0301\u0302\u0304\u030f\u0311]"
_STRESSED_CYRILLIC = re.compile(f"{_STRESS}(?<=[аеиоурАЕИОУР].){_STRESS}*")
_CYRILLIC_LETTER = re.compile("[\u0400-\u04ff]")
_LATIN_LETTER = re.compile("[A-Za-z\u00c0-\u024f]")
_MARKS = re.compile("[\u0300-\u036f]")
_AS_TYPED = {"đ": "dj", "Đ": "Dj"} | dict(zip("čćšžČĆŠŽ", "ccszCCSZ", strict=True))
_BEYOND_ASCII = re.compile("[^\x00-\x7f][^\x00-\x7f]*")  # a lone first character lets `re` skip to it

# Where a word is broken at a line's end.
_BREAK = r"[^\S\r\n]*+[\r\n]\s*+"
HYPHEN_BREAK = re.compile(rf"[-‐][{_INVISIBLE}]*+{_BREAK}")
_WORD_BREAK = re.compile(rf"([-‐¬\u00ad])[{_INVISIBLE}]*+{_BREAK}(?=(.?))")


def latin(text: str) -> str:
    """The text as it is analysed: composed, in Latin script, without invisible characters. Case is kept."""
    if text.isascii() or not _MAY_CHANGE.search(text):
        return text
    text = _STRESSED_CYRILLIC.sub("", text)
    text = _CAPITAL_DIGRAPH.sub(lambda match: _LETTERS[match[0]].upper(), text)
    return unicodedata.normalize("NFC", text.translate(_TO_LATIN))


def bare(text: str) -> str:
    """Latin text as typed without diacritics: `Đorđević` gives `Djordjevic`."""
    if text.isascii():
        return text
    for letter, typed in _AS_TYPED.items():  # far quicker than decomposing them
        text = text.replace(letter, typed)
    return _BEYOND_ASCII.sub(lambda run: _MARKS.sub("", unicodedata.normalize("NFD", run[0])), text)


def cyrillic(text: str) -> str:
    """Latin text in Serbian Cyrillic, reading every `lj`, `nj` and `dž` as one letter."""
    for digraph, letter in _DIGRAPHS:
        text = text.replace(digraph, letter)
    return text.translate(_TO_CYRILLIC)


def is_cyrillic(word: str) -> bool:
    """Whether most of the word's letters are Cyrillic."""
    if word.isascii() or not _CYRILLIC_LETTER.search(word):
        return False
    if not _LATIN_LETTER.search(word):
        return True
    return len(_CYRILLIC_LETTER.findall(word)) > len(_LATIN_LETTER.findall(word))


def unbroken(form: str) -> str:
    """A form without the line breaks inside it. A hyphen stays beside a digit, and where the case changes."""

    def mended(found: re.Match[str]) -> str:
        before, after = form[max(0, found.start() - 2) : found.start()], found[2]
        changes = after.isupper() != (before.isupper() and len(before) > 1)
        return "-" * (found[1] in "-‐" and (changes or before[-1:].isdigit() or after.isdigit()))

    return _WORD_BREAK.sub(mended, form) if "\n" in form or "\r" in form else form


def lines(words: Sequence[str]) -> str:
    """A line for each word, with its end. A broken word is mended, and any other newline becomes a space."""
    text = "\n".join([*words, ""])
    if text.count("\n") == len(words) and "\r" not in text:
        return text
    return "".join([unbroken(word).replace("\n", " ") + "\n" for word in words])


def each(fold: Callable[[str], str], words: Sequence[str]) -> list[str]:
    """Fold many words in one call, as `lines`."""
    folded = fold(lines(words)).split("\n")
    folded.pop()
    return folded
