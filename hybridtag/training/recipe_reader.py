"""From TOML, or from the options of `train`, to a `Recipe` whose every key is checked."""

import dataclasses
import math
import tomllib
import types
import typing
from collections.abc import Sequence
from functools import reduce
from pathlib import Path
from typing import Any, Literal, TypeVar

from hybridtag.errors import InputError
from hybridtag.files import StrPath, read_text
from hybridtag.resources import FAMILY
from hybridtag.training.recipe import Recipe

Section = TypeVar("Section")

# Keys with limits, in whatever table.
_NOT_ZERO = ("sample", "epochs", "width", "max_rows", "classes", "threads", "tokens")
_BELOW_ONE = ("dropout", "feature_dropout")


def read_recipe(path: StrPath) -> Recipe:
    table = _read_table(Path(path), ())
    try:
        return _build(Recipe, table, "")
    except InputError as error:
        raise InputError(str(error), path) from error


def _read_table(path: Path, heirs: tuple[Path, ...]) -> dict[str, Any]:
    """A recipe's keys, laid over those of the recipes that its `base` names."""
    if path.resolve() in heirs:
        raise InputError("the recipe is its own `base`", path)
    text = read_text(path)
    try:
        table = tomllib.loads(text)
        named = table.pop("base", [])
        bases = _convert(tuple[str, ...], [named] if isinstance(named, str) else named, "base")
        if "lexicon" in table:
            sources = _convert(tuple[str, ...], table["lexicon"], "lexicon")
            table["lexicon"] = [str(path.parent / each) for each in sources]
    except (tomllib.TOMLDecodeError, InputError) as error:
        raise InputError(str(error), path) from error
    inherited = [_read_table(path.parent / base, (*heirs, path.resolve())) for base in bases]
    merged: dict[str, Any] = reduce(_overlay, [*inherited, table])
    return merged


def _overlay(old: Any, new: Any) -> Any:
    """Tables merge by key, and lists of tables by `name`. Any other value replaces the old one."""
    if isinstance(old, dict) and isinstance(new, dict):
        return old | {key: _overlay(old.get(key), value) for key, value in new.items()}
    if _are_named_tables(old) and _are_named_tables(new):
        by_name = ({str(each["name"]): each for each in tables} for tables in (old, new))
        return list(_overlay(*by_name).values())
    return new


def _are_named_tables(value: Any) -> bool:
    return isinstance(value, list) and all(isinstance(each, dict) and "name" in each for each in value)


def short_recipe(name: str, files: Sequence[str], dev: str | None, lang: str | None) -> Recipe:
    """The default settings, on some corpora. With a language, their tags are its MSDs."""
    dialect = "ijekavian" if lang == "hr" else "ekavian"
    corpora = [{"name": Path(file).name, "train": file, "dialect": dialect} for file in files]
    if dev:
        corpora[0]["dev"] = dev
    table: dict[str, Any] = {"name": name, "corpus": corpora}
    if lang:
        table |= {"family": FAMILY[lang], "varieties": {lang: {"corpus": corpora[0]["name"], "dialect": dialect}}}
    return _build(Recipe, table, "")


def _build(section: type[Section], table: dict[str, Any], prefix: str) -> Section:
    """A dataclass from a TOML table, with each key checked against the field's type."""
    hints = typing.get_type_hints(section)
    for key in table.keys() - hints.keys():
        raise InputError(f"unknown key '{prefix}{key}': expected one of {', '.join(hints)}")
    for each in dataclasses.fields(section):  # type: ignore[arg-type]
        if each.name not in table and each.default is each.default_factory is dataclasses.MISSING:
            raise InputError(f"the key '{prefix}{each.name}' is missing")
    return section(**{key: _convert(hints[key], value, prefix + key) for key, value in table.items()})


def _convert(hint: Any, value: Any, key: str) -> Any:
    origin, arguments = typing.get_origin(hint), typing.get_args(hint)
    name = key.rpartition(".")[2]
    if name in _NOT_ZERO and value == 0:
        raise InputError(f"'{key}' must be more than 0")
    if name in _BELOW_ONE and isinstance(value, int | float) and value >= 1:
        raise InputError(f"'{key}' must be below 1")
    if origin in (types.UnionType, typing.Union):
        return _convert(arguments[0], value, key)
    if origin is tuple and isinstance(value, list):
        return tuple(_convert(arguments[0], each, key) for each in value)
    if origin is dict and isinstance(value, dict):
        return {name: _convert(arguments[1], each, f"{key}.{name}") for name, each in value.items()}
    if isinstance(hint, type) and dataclasses.is_dataclass(hint) and isinstance(value, dict):
        return _build(hint, value, f"{key}.")
    is_number = hint in (int, float) and type(value) in (int, hint) and math.isfinite(value)
    is_plain = hint not in (int, float) and type(value) is hint
    if hint is Any or (origin is Literal and value in arguments) or is_plain or (is_number and value >= 0):
        return value
    names = {tuple: "a list", str: "a string", int: "a whole number, 0 or more", float: "a number, 0 or more"}
    expected = " or ".join(arguments) if origin is Literal else (names | {bool: "true or false"}).get(origin or hint)
    raise InputError(f"'{key}' must be {expected or 'a table'}, not {value!r}")
