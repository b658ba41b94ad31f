"""Choices and limits of the public API. Free of torch, so that the CLI starts at once."""

import math
from collections.abc import Collection, Mapping
from numbers import Integral, Real

from maclasa.errors import InputError
from maclasa.specs import Aspect

SAMPLERS = ("ode", "langevin", "random")
PRIORS = ("conditional", "mixture", "gan", "gaussian")
TEMPERATURE = 0.65

MAX_COUNT = 1000
MAX_PROMPT_CHARACTERS = 1000
MAX_PROMPT_TOKENS = 256
MAX_TEXT_CHARACTERS = 5000
MAX_SEED = 2**32 - 1
MAX_TEMPERATURE = 2.0
MAX_ENERGY_WEIGHT = 20.0


def one_of(value: object, valid: Collection[str], kind: str) -> str:
    name = value.strip().lower() if isinstance(value, str) else None
    if name is None or name not in valid:
        raise InputError(f"Unknown {kind} {_brief(value)}. Choose from: {', '.join(valid)}.")
    return name


def whole_number(value: object, name: str, low: int, high: int) -> int:
    if isinstance(value, bool) or not isinstance(value, Integral) or not low <= int(value) <= high:
        raise InputError(
            f"{name} must be a whole number from {low} to {high}, not {_brief(value)}."
        )
    return int(value)


def number(value: object, name: str, high: float) -> float:
    result = float(value) if isinstance(value, Real) else math.nan
    if not 0 <= result <= high:
        raise InputError(f"{name} must be a number from 0 to {high:g}, not {_brief(value)}.")
    return result


def text(value: object, name: str, limit: int) -> str:
    if not isinstance(value, str):
        raise InputError(f"{name} must be a string, not {type(value).__name__}.")
    if len(value) > limit:
        raise InputError(f"{name} has {len(value):,} characters; the limit is {limit:,}.")
    try:
        value.encode()
    except UnicodeEncodeError as error:
        raise InputError(f"{name} is not valid Unicode at character {error.start + 1}.") from error
    return value


def count(value: object, limit: int = MAX_COUNT) -> int:
    return whole_number(value, "The count", 1, limit)


def seed(value: object) -> int:
    return whole_number(value, "The seed", 0, MAX_SEED)


def temperature(value: object) -> float:
    return number(value, "The temperature", MAX_TEMPERATURE)


def prompt(value: object) -> str:
    return text("" if value is None else value, "The prompt", MAX_PROMPT_CHARACTERS).strip()


def by_aspect(value: object, aspects: Mapping[str, Aspect], name: str) -> dict[str, object]:
    """A mapping from aspects, with its keys checked and in the model's order."""
    if value is None:
        return {}
    if not isinstance(value, Mapping):
        raise InputError(f"{name} must be a dict with aspects as keys, not {_brief(value)}.")
    checked = {one_of(key, aspects, "aspect"): item for key, item in value.items()}
    if len(checked) < len(value):
        raise InputError(f"{name} name one aspect twice.")
    return {aspect: checked[aspect] for aspect in aspects if aspect in checked}


def attributes(value: object, aspects: Mapping[str, Aspect]) -> dict[str, str]:
    return {
        aspect: one_of(label, aspects[aspect].labels, aspect)
        for aspect, label in by_aspect(value, aspects, "The attributes").items()
    }


def _brief(value: object) -> str:
    shown = repr(value)
    return shown if len(shown) <= 40 else f"{shown[:37]}..."
