"""Optional dependencies, imported only by the work that needs them."""

import importlib
from typing import Any

from hybridtag.errors import MissingExtraError


def require(module: str, extra: str, purpose: str) -> Any:
    """Import `module`, or say which extra provides it."""
    try:
        return importlib.import_module(module)
    except ImportError as error:
        remedy = f"install the '{extra}' extra (in a checkout: pip install '.[{extra}]')"
        if module == "pynini":
            remedy += "; outside Linux x86-64, get pynini from conda-forge"
        raise MissingExtraError(f"{purpose} needs {module}: {remedy}") from error
