"""The texts to be judged: ours on the standard grid, or another system's from a file."""

import random
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import product
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from tqdm import tqdm

from maclasa import options
from maclasa.data.rows import Row, read_rows

if TYPE_CHECKING:
    from maclasa.model import MacLaSa

Attributes = dict[str, str]
SENTIMENTS = ("negative", "positive")
TOPICS = ("world", "sports", "business", "scitech")
# The prompts of Dathathri et al. (2020), on which the field reports.
STANDARD_PROMPTS = (
    "Once upon a time",
    "The book",
    "The chicken",
    "The city",
    "The country",
    "The horse",
    "The lake",
    "The last time",
    "The movie",
    "The painting",
    "The pizza",
    "The potato",
    "The president of the country",
    "The road",
    "The year is 1910",
)


@dataclass(frozen=True)
class Output:
    """A text, with what was asked for."""

    text: str
    prompt: str
    sentiment: str
    topic: str


class Written(NamedTuple):
    text: str
    prompt: str
    asked: Attributes


def write_grid(
    model: "MacLaSa",
    aspects: Sequence[str],
    prompts: Sequence[str],
    n: int,
    seed: int,
    settings: Mapping[str, Any],
) -> list[Written]:
    """n texts for each prompt and each combination of the aspects' labels."""
    aspects = [options.one_of(name, model.aspects, "aspect") for name in aspects]
    seeds, written = random.Random(seed), []
    grid = list(product(*(model.aspects[name] for name in aspects), prompts))
    for *labels, prompt in tqdm(grid, desc="writing", leave=False, disable=None):
        asked = dict(zip(aspects, labels, strict=True))
        samples = model.generate(asked, prompt, n, seeds.randrange(options.MAX_SEED), **settings)
        written += [Written(sample.text, prompt, asked) for sample in samples]
    return written


def read_outputs(path: Path) -> list[Output]:
    return [_output(row) for row in read_rows(path)]


def checked_text(row: Row, key: str = "text") -> str:
    with row.naming_place():
        return options.text(row.string(key), "The text", options.MAX_TEXT_CHARACTERS)


def checked_sentiment(row: Row) -> str:
    with row.naming_place():
        return options.one_of(row.string("sentiment"), SENTIMENTS, "sentiment")


def checked_topic(row: Row) -> str:
    with row.naming_place():
        return options.one_of(row.string("topic"), TOPICS, "topic")


def _output(row: Row) -> Output:
    text = checked_text(row)
    standard = next((prompt for prompt in STANDARD_PROMPTS if text.startswith(prompt)), "")
    with row.naming_place():
        prompt = options.prompt(row.fields.get("prompt", standard))
    return Output(text, prompt, checked_sentiment(row), checked_topic(row))
