"""The bundled languages, one in each folder here, and the language that a document declares."""

import re
from functools import lru_cache
from pathlib import Path

from hybridtag.core.resources import MODELS
from hybridtag.errors import InputError
from hybridtag.languages.language import DEFINITION, Language, read_folder

FOLDER = Path(__file__).parent
UNKNOWN = "und"  # a language that is none of ours, and has no name in the document

# By family: the varieties of one share a tagset, resources and weights.
BUNDLED = {file.parent.name: Language.of(read_folder(file.parent)) for file in sorted(FOLDER.glob(f"*/{DEFINITION}"))}
GENERAL = BUNDLED.pop("general")  # serves where no language is named
FAMILY = {code: family for family, language in BUNDLED.items() for code in language.varieties}
DEFAULT = next(iter(FAMILY))
DIALECTS = tuple(dict.fromkeys(dialect for language in BUNDLED.values() for dialect in language.dialects))

_CODES = {name: code for language in BUNDLED.values() for name, code in language.codes.items()}
# These say that the language is unknown or mixed, or name a whole family.
_UNSAID = {"", "und", "mul", "mis", "zxx", "sh", "hbs", "bcs", "bcms", "auto", "unknown", "none", "null", "n/a", "x"}


def bundled_language(family: str | None) -> Language:
    if family and family not in BUNDLED:
        raise InputError(f"'family' must be {' or '.join(BUNDLED)}, not '{family}'")
    return BUNDLED[family] if family else GENERAL


def bundled_lexicon(lang: str) -> Path:
    """The compiled dictionaries and grammars of a language."""
    return MODELS / FAMILY[lang] / "lexicon.lex"


@lru_cache(256)
def declared(tag: str | None) -> str | None:
    """The language of a tag such as `sr-Latn` or `slv_Latn`, or None if the tag settles nothing."""
    code = re.split("[-_]", (tag or "").strip().lower())[0]
    return None if code in _UNSAID else _CODES.get(code, code)
