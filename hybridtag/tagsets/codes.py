"""The vocabulary of Belgrade's DELA codes, with our additions for Slovene and for subtypes that it leaves open."""

# The attribute and MSD letter of each code character. `u`, `U`, `C` and `j` are ours.
CHARACTERS = {
    character: (attribute, letter)
    for attribute, characters, letters in [
        ("VForm", "WUPAIYFCGTSX", "nuraemfcpTSX"),
        ("Degree", "abc", "pcs"),
        ("Definiteness", "dke", "yn-"),
        ("Gender", "mfn", "mfn"),
        ("Number", "spuw", "spdw"),
        ("Person", "xyz", "123"),
        ("Case", "1234567", "ngdavil"),
        ("Animate", "vqg", "yn-"),
        ("Clitic", "ijrh", "ybrh"),
    ]
    for character, letter in zip(characters, letters, strict=True)
}

# The attributes that a code may have, for each part of speech, in the order that they are written.
ORDER = {
    "N": ("Gender", "Number", "Case", "Animate"),
    "A": ("Degree", "Definiteness", "Gender", "Number", "Case", "Animate"),
    "V": ("VForm", "Person", "Number", "Gender", "Clitic"),
    "PRO": ("Gender", "Number", "Person", "Case", "Animate", "Clitic"),
    "NUM": ("Definiteness", "Gender", "Number", "Case", "Animate"),
}

# The part of speech and markers for each beginning of an MSD. The markers of a pronoun's owner come on top.
SUBTYPES = {
    "Nc": "N",
    "Np": "N NProp",
    "Vm": "V",
    "Va": "V Aux",
    "Ag": "A",
    "As": "A Pos",
    "Ap": "A PP",
    "Pp": "PRO Prs",
    "Pd": "PRO Demon",
    "Ps": "PRO Pos",
    "Px": "PRO Ref",
    "Pq": "PRO Int",
    "Pi": "PRO Indef",
    "Pr": "PRO Rel",
    "Pg": "PRO Gen",
    "Pz": "PRO Neg",
    "Mlc": "NUM",
    "Mls": "NUM Coll",
    "Mlp": "NUM Pron",
    "Mlo": "A Ord",
    "Mdc": "NUM Digit",
    "Mds": "NUM Digit Coll",
    "Mdm": "NUM Digit Mult",
    "Mdo": "A Ord Digit",
    "Mrc": "RN",
    "Mro": "RN Ord",
    "Rgp": "ADV",
    "Rgc": "ADV Comp",
    "Rgs": "ADV Sup",
    "Sn": "PREP p1",
    "Sg": "PREP p2",
    "Sd": "PREP p3",
    "Sa": "PREP p4",
    "Si": "PREP p6",
    "Sl": "PREP p7",
    "Cc": "CONJ Coord",
    "Cs": "CONJ Subord",
    "Q": "PAR",
    "Qz": "PAR Neg",
    "Qq": "PAR Int",
    "Qo": "PAR Mod",
    "Qr": "PAR Aff",
    "I": "INT",
    "Y": "ABB",
    "X": "X",
    "Xf": "X Foreign",
    "Xt": "X Typo",
    "Xw": "X Web",
    "Xe": "X Emo",
    "Xh": "X Hashtag",
    "Xa": "X At",
    "Xp": "X Program",
    "Z": "PONCT",
}
ASPECTS = {"e": ("Perf",), "p": ("Imperf",), "b": ("Perf", "Imperf")}
OWNERS = {
    "OwnSg": ("Owner_Number", "s"),
    "OwnDu": ("Owner_Number", "d"),
    "OwnPl": ("Owner_Number", "p"),
    "OwnM": ("Owner_Gender", "m"),
    "OwnF": ("Owner_Gender", "f"),
    "OwnN": ("Owner_Gender", "n"),
}
ANIMATE_MARKERS = frozenset({"Hum", "Zool"})

_CHARACTER_OF = {meaning: character for character, meaning in CHARACTERS.items()}


def read_code(code: str, pos: str) -> dict[str, str] | None:
    """The attributes of a code as MSD letters, or None if it is not a Belgrade code of this part of speech."""
    result: dict[str, str] = {}
    for character in code.replace("r", "") if "h" in code else code:
        attribute, letter = CHARACTERS.get(character, ("", ""))
        if attribute in result or attribute not in ORDER.get(pos, ()):
            return None
        result[attribute] = letter
    return result


def write_code(letters: dict[str, str], pos: str) -> str:
    return "".join(_CHARACTER_OF[name, letters[name]] for name in ORDER.get(pos, ()) if name in letters)
