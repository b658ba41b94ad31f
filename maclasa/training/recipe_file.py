"""Recipes as TOML files."""

import tomllib
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, TypeVar

from pydantic import ValidationError

from maclasa.errors import DataError, InputError, one_line
from maclasa.specs import Spec

Kind = TypeVar("Kind", bound=Spec)


def read_keys(path: Path, overrides: Sequence[str] = ()) -> dict[str, Any]:
    """Each override is a line of TOML, such as `losses.discrepancy = 0`."""
    try:
        keys = tomllib.loads(path.read_text(encoding="utf-8-sig"))
    except (OSError, UnicodeDecodeError, tomllib.TOMLDecodeError) as error:
        raise DataError(f"Cannot use the recipe {path}: {one_line(error)}") from error
    for line in overrides:
        try:
            keys = _merged(keys, tomllib.loads(line))
        except tomllib.TOMLDecodeError as error:
            raise InputError(f"{line!r} is not KEY=VALUE in TOML: {one_line(error)}") from error
    return keys


def check_recipe(kind: type[Kind], keys: Mapping[str, Any], path: Path, data: Path) -> Kind:
    """Files are relative to the recipe's `path`, and `{data}` stands for `data`."""

    def locate(written: str) -> str:
        file = path.parent / written.replace("{data}", str(data.resolve()))
        if not file.is_file():
            raise ValueError(f"there is no file {file}")
        return str(file)

    try:
        return kind.model_validate(keys, context={"locate": locate})
    except ValidationError as error:
        raise DataError(f"Cannot use the recipe {path}: {one_line(error)}") from error


def _merged(old: Any, new: Any) -> Any:
    if isinstance(old, dict) and isinstance(new, dict):
        return old | {key: _merged(old.get(key), value) for key, value in new.items()}
    return new
