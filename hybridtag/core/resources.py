"""Where the bundled sources and models are: inside an installed package, or at the root of a checkout."""

from pathlib import Path

_PACKAGE = Path(__file__).parent.parent
_ROOT = _PACKAGE / "data" if (_PACKAGE / "data").is_dir() else _PACKAGE.parent

GRAMMARS = _ROOT / "grammars"
LEXICONS = _ROOT / "lexicons"
MODELS = _PACKAGE / "models"

# Serbian, Croatian, Bosnian and Montenegrin share a tagset, resources and weights, under their macrolanguage's code.
FAMILY = {"sr": "hbs", "hr": "hbs", "bs": "hbs", "me": "hbs", "sl": "sl"}
AUTO = "auto"  # in place of a language: find each document's own


def bundled_lexicon(lang: str) -> Path:
    """The compiled dictionaries and grammars of a language."""
    return MODELS / FAMILY[lang] / "lexicon.lex"
