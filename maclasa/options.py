"""Choices and limits of the public API. Free of torch, so that the CLI starts at once."""

import math
from collections.abc import Collection, Iterable, Mapping
from numbers import Integral, Real

from maclasa.errors import InputError
from maclasa.specs import Examples

SAMPLERS = ("ode", "langevin", "random")
PRIORS = ("conditional", "mixture", "gan", "gaussian")
PRECISIONS = ("fast", "float32")
TEMPERATURE = 0.6
LEVELS = 20
MIDDLE_LEVEL = (1 + LEVELS) / 2
SENTIMENT = "sentiment"  # The aspect that the levels grade.
SENTIMENTS = ("negative", "positive")
DE_VAE_FILE = "de-vae.safetensors"  # Marks a folder that holds the paper's model.

MAX_COUNT = 1000
MAX_PROMPT_CHARACTERS = 1000
MAX_PROMPT_TOKENS = 256
MAX_TEXT_CHARACTERS = 5000
MAX_PASSAGE_CHARACTERS = 20_000
MAX_SENTENCES = 400
MAX_KEPT = 200
MIN_MAP_TEXTS = 3
MAX_MAP_TEXTS = 50_000
MIN_EXAMPLES = 4  # For each label.
MAX_EXAMPLES = 5000
MAX_EXAMPLE_CHARACTERS = 1500
MAX_LABELS = 50
MAX_LABEL_CHARACTERS = 60
MAX_SEED = 2**32 - 1
MAX_TEMPERATURE = 2.0
MAX_ENERGY_WEIGHT = 20.0


def one_of(value: object, valid: Collection[str], kind: str) -> str:
    """The entry of `valid` that `value` names, in any letter case."""
    wanted = value.strip().lower() if isinstance(value, str) else None
    for name in valid:
        if name.lower() == wanted:
            return name
    raise InputError(f"Unknown {kind} {_brief(value)}. Choose from: {', '.join(valid)}.")


def whole_number(value: object, name: str, low: int, high: int) -> int:
    if isinstance(value, bool) or not isinstance(value, Integral) or not low <= int(value) <= high:
        raise InputError(
            f"{name} must be a whole number from {low} to {high}, not {_brief(value)}."
        )
    return int(value)


def number(value: object, name: str, high: float, low: float = 0) -> float:
    result = float(value) if isinstance(value, Real) else math.nan
    if not low <= result <= high:
        raise InputError(f"{name} must be a number from {low:g} to {high:g}, not {_brief(value)}.")
    return result


def flag(value: object, name: str) -> bool:
    if value not in (True, False):
        raise InputError(f"{name} must be true or false, not {_brief(value)}.")
    return bool(value)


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


def texts(value: object, limit: int = MAX_TEXT_CHARACTERS) -> list[str]:
    """One text or many, none of them empty."""
    listed = list(value) if isinstance(value, Iterable) and not isinstance(value, str) else [value]
    checked = [text(item, f"Text {place}", limit) for place, item in enumerate(listed, start=1)]
    if empty := [place for place, item in enumerate(checked, start=1) if not item.strip()]:
        raise InputError(f"Text {empty[0]} is empty.")
    return checked


def map_texts(value: object) -> list[str]:
    checked = texts(value, MAX_PASSAGE_CHARACTERS)
    if len(checked) > MAX_MAP_TEXTS:
        raise InputError(f"There are {len(checked):,} texts; a map's limit is {MAX_MAP_TEXTS:,}.")
    if len(set(checked)) < MIN_MAP_TEXTS:
        raise InputError(f"A map needs {MIN_MAP_TEXTS} different texts, not {len(set(checked))}.")
    return checked


def count(value: object, limit: int = MAX_COUNT) -> int:
    return whole_number(value, "The count", 1, limit)


def seed(value: object) -> int:
    return whole_number(value, "The seed", 0, MAX_SEED)


def level(value: object) -> int:
    return whole_number(value, "The level", 1, LEVELS)


def nearest_level(measured: float) -> int:
    return min(LEVELS, max(1, round(measured)))


def level_beside(value: object, attributes: Collection[str]) -> int | None:
    """The optional level of a request for new text."""
    if value is not None and SENTIMENT in attributes:
        raise InputError("Give either a level or a sentiment label, not both.")
    return None if value is None else level(value)


def passage(value: object, limit: int = MAX_PASSAGE_CHARACTERS) -> str:
    checked = text(value, "The text", limit)
    if not checked.strip():
        raise InputError("The text is empty.")
    return checked


def keep(value: object) -> list[str]:
    """Words and phrases to lock. One string is one phrase, not a list of letters."""
    listed = [] if value is None else [value] if isinstance(value, str) else value
    if not isinstance(listed, Collection):
        raise InputError(f"keep must be a list of words or phrases, not {_brief(value)}.")
    if len(listed) > MAX_KEPT:
        raise InputError(f"keep has {len(listed):,} entries; the limit is {MAX_KEPT}.")
    phrases = [text(phrase, "A word to keep", MAX_PROMPT_CHARACTERS).strip() for phrase in listed]
    return [phrase for phrase in phrases if phrase]


def temperature(value: object) -> float:
    return number(value, "The temperature", MAX_TEMPERATURE)


def prompt(value: object) -> str:
    return text("" if value is None else value, "The prompt", MAX_PROMPT_CHARACTERS).strip()


def by_aspect(value: object, aspects: Collection[str], name: str) -> dict[str, object]:
    """A mapping from aspects, with its keys checked and in the model's order."""
    if value is None:
        return {}
    if not isinstance(value, Mapping):
        raise InputError(f"{name} must be a dict with aspects as keys, not {_brief(value)}.")
    checked = {one_of(key, aspects, "aspect"): item for key, item in value.items()}
    if len(checked) < len(value):
        raise InputError(f"{name} name one aspect twice.")
    return {aspect: checked[aspect] for aspect in aspects if aspect in checked}


def attributes(value: object, aspects: Mapping[str, Collection[str]]) -> dict[str, str]:
    return {
        aspect: one_of(label, aspects[aspect], aspect)
        for aspect, label in by_aspect(value, aspects, "The attributes").items()
    }


def label(value: object, name: str) -> str:
    """The name of an aspect or a label, with its white space tidied."""
    tidy = " ".join(text(value, name, MAX_LABEL_CHARACTERS).split())
    if not tidy or not tidy.isprintable():
        raise InputError(f"{name} must be visible text, not {_brief(value)}.")
    return tidy


def new_aspect(value: object, taken: Collection[str]) -> str:
    name = label(value, "The aspect's name")
    if name.lower() in (each.lower() for each in taken):
        raise InputError(f"The name {name!r} is already taken by an aspect. Choose another.")
    if name.lower() == "text" or "=" in name:  # Files and --set could not tell it apart.
        raise InputError(f"An aspect's name cannot be 'text' or hold '=', so not {name!r}.")
    return name


def examples(value: object, limit: int = MAX_EXAMPLES) -> Examples:
    """Each label's different texts."""
    if not isinstance(value, Mapping):
        raise InputError(f"The examples must be a dict from labels to texts, not {_brief(value)}.")
    if not 2 <= len(value) <= MAX_LABELS:
        raise InputError(f"An aspect needs from 2 to {MAX_LABELS} labels, not {len(value)}.")
    checked: Examples = {}
    owners: dict[str, str] = {}
    for key, given in value.items():
        name = label(key, "A label")
        if name.lower() in (other.lower() for other in checked):
            raise InputError(f"The label {name!r} is given twice.")
        try:
            listed = [each.strip() for each in texts(given, MAX_EXAMPLE_CHARACTERS)]
        except InputError as error:
            raise InputError(f"Under the label {name!r}: {error}") from error
        checked[name] = list(dict.fromkeys(listed))
        if len(checked[name]) < MIN_EXAMPLES:
            raise InputError(
                f"The label {name!r} has too few examples: {len(checked[name])} different. "
                f"Give at least {MIN_EXAMPLES}; about 8 work well."
            )
        for each in listed:
            if owners.setdefault(each, name) != name:
                raise InputError(f"{_brief(each)} is an example of {owners[each]!r} and {name!r}.")
    if len(owners) > limit:
        raise InputError(f"There are {len(owners):,} examples; the limit is {limit:,}.")
    return checked


def _brief(value: object) -> str:
    shown = repr(value)
    return shown if len(shown) <= 40 else f"{shown[:37]}..."
