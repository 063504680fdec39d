"""From TOML, or from the options of `train`, to a `Recipe` whose every key is checked."""

import dataclasses
import tomllib
import types
import typing
from collections.abc import Sequence
from functools import reduce
from pathlib import Path
from typing import Annotated, Any, Literal

import msgspec

from hybridtag.core.files import StrPath, read_text
from hybridtag.errors import InputError
from hybridtag.languages import BUNDLED, FAMILY
from hybridtag.languages.language import DEFINITION, TOKEN_RULES, Language, read_folder
from hybridtag.text.conventions import read_sections
from hybridtag.training.recipe import Recipe

_TYPE_NAMES = {tuple: "a list", str: "a string", bool: "true or false"}
_PARSER = {"width": 64, "epochs": 30, "rate": 0.004, "tokens_per_step": 500}  # trees take more epochs than tags


def read_recipe(path: StrPath) -> Recipe:
    table = _read_table(Path(path), ())
    try:
        _check(without := table.pop("without", []), tuple[str, ...], "without")
        return _build({key: value for key, value in table.items() if key not in without})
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
        bases = [named] if isinstance(named, str) else named
        _check(bases, tuple[str, ...], "base")
        if "lexicon" in table:
            _check(table["lexicon"], tuple[str, ...], "lexicon")
            table["lexicon"] = [str(path.parent / each) for each in table["lexicon"]]
        _check(table.get("language", ""), str, "language")
    except (tomllib.TOMLDecodeError, InputError) as error:
        raise InputError(str(error), path) from error
    if "language" in table:
        table["language"] = _read_language(path.parent / table["language"])
    inherited = [_read_table(path.parent / base, (*heirs, path.resolve())) for base in bases]
    merged: dict[str, Any] = reduce(_overlay, [*inherited, table])
    return merged


def _read_language(folder: Path) -> Language:
    table = read_folder(folder)
    try:
        _check(table, Language, "")
        language = Language.of(table)
        language.check(tagsets=BUNDLED)
    except InputError as error:
        raise InputError(str(error), folder / DEFINITION) from error
    read_sections(language.token_rules, folder / TOKEN_RULES)
    return language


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


def short_recipe(name: str, files: Sequence[str], dev: str | None, lang: str | None, parse: bool = False) -> Recipe:
    """The default settings, on some corpora. With a language, their tags are its MSDs."""
    dialect = BUNDLED[FAMILY[lang]].varieties[lang].dialect if lang else ""
    corpora = [{"name": Path(file).name, "train": file, "dialect": dialect} for file in files]
    if dev:
        corpora[0]["dev"] = dev
    table: dict[str, Any] = {"name": name, "corpus": corpora}
    if lang:
        table |= {"family": FAMILY[lang], "varieties": {lang: {"corpus": corpora[0]["name"], "dialect": dialect}}}
    if parse:
        table["network"] = _PARSER
    return _build(table)


def _build(table: dict[str, Any]) -> Recipe:
    _check(table, Recipe, "")
    return msgspec.convert(table, Recipe)


def _check(value: Any, hint: Any, key: str) -> None:
    """Hand msgspec one value at a time, so that a message can name its whole key and say what is allowed there."""
    origin, arguments = typing.get_origin(hint), typing.get_args(hint)
    if origin in (types.UnionType, typing.Union):  # TOML has no None
        _check(value, arguments[0], key)
    elif origin is tuple and isinstance(value, list):
        for each in value:
            _check(each, arguments[0], key)
    elif origin is dict and isinstance(value, dict):
        for name, each in value.items():
            _check(each, arguments[1], f"{key}.{name}")
    elif dataclasses.is_dataclass(hint) and isinstance(value, dict):
        _check_table(value, hint, key and f"{key}.")
    else:
        try:
            msgspec.convert(value, hint)
        except msgspec.ValidationError as error:
            raise InputError(f"'{key}' must be {_describe(hint)}, not {value!r}") from error


def _check_table(table: dict[str, Any], section: Any, prefix: str) -> None:
    """msgspec would pass over a misspelled key of a dataclass."""
    hints = typing.get_type_hints(section, include_extras=True)
    for name, value in table.items():
        if name not in hints:
            raise InputError(f"unknown key '{prefix}{name}': expected one of {', '.join(hints)}")
        _check(value, hints[name], prefix + name)
    for each in dataclasses.fields(section):
        if each.name not in table and each.default is each.default_factory is dataclasses.MISSING:
            raise InputError(f"the key '{prefix}{each.name}' is missing")


def _describe(hint: Any) -> str:
    origin, arguments = typing.get_origin(hint), typing.get_args(hint)
    if origin is Annotated:
        return str(arguments[1].description)
    return " or ".join(arguments) if origin is Literal else _TYPE_NAMES.get(origin or hint, "a table")
