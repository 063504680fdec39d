"""Where the bundled sources and models are: inside an installed package, or at the root of a checkout."""

from pathlib import Path

_PACKAGE = Path(__file__).parent.parent
_ROOT = _PACKAGE / "data" if (_PACKAGE / "data").is_dir() else _PACKAGE.parent

GRAMMARS = _ROOT / "grammars"
LEXICONS = _ROOT / "lexicons"
MODELS = _PACKAGE / "models"

AUTO = "auto"  # in place of a language: find each document's own
