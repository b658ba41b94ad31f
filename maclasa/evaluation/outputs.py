"""The texts to be judged: ours on the standard grid, or another system's from a file."""

import random
import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import product
from typing import TYPE_CHECKING, Any, NamedTuple

from tqdm import tqdm

from maclasa import options
from maclasa.data.rows import Row
from maclasa.errors import DataError

if TYPE_CHECKING:
    from maclasa.model import MacLaSa

Attributes = dict[str, str]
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

    @classmethod
    def of(cls, row: Row) -> "Output":
        text = checked_text(row)
        standard = next((prompt for prompt in STANDARD_PROMPTS if text.startswith(prompt)), "")
        with row.naming_place():
            prompt = options.prompt(row.fields.get("prompt", standard))
        return cls(text, prompt, checked_sentiment(row), checked_topic(row))


class Written(NamedTuple):
    text: str
    prompt: str
    asked: Attributes


@dataclass(frozen=True)
class Grid:
    """n texts for each prompt and each combination of labels."""

    prompts: Sequence[str]
    n: int
    seed: int
    settings: Mapping[str, Any]  # For `generate`.

    def write(self, model: "MacLaSa", aspects: Sequence[str]) -> list[Written]:
        aspects = [options.one_of(name, model.aspects, "aspect") for name in aspects]
        seeds, written = random.Random(self.seed), []
        cells = list(product(*(model.aspects[name] for name in aspects), self.prompts))
        for *labels, prompt in tqdm(cells, desc="writing", leave=False, disable=None):
            asked, seed = dict(zip(aspects, labels, strict=True)), seeds.randrange(options.MAX_SEED)
            samples = model.generate(asked, prompt, self.n, seed, **self.settings)
            written += [Written(sample.text, prompt, asked) for sample in samples]
        return written

    def select(self, outputs: Sequence[Output]) -> list[Output]:
        """The first n of another system's texts in each cell."""
        cells: dict[tuple[str, ...], list[Output]] = defaultdict(list)
        for output in outputs:
            if output.prompt.removesuffix(".") in (p.removesuffix(".") for p in self.prompts):
                cells[output.prompt, output.sentiment, output.topic].append(output)
        if not cells:
            raise DataError("No text has one of the grid's prompts.")
        return [output for cell in cells.values() for output in cell[: self.n]]


def close_gaps(text: str) -> str:
    """Many systems publish "it 's good ." A tokeniser's spaces must not count against them."""
    return re.sub(r" (?=n't|'(?:s|re|ve|ll|d|m)\b|[.,!?;:)](?!\w))", "", text)


def checked_text(row: Row, key: str = "text") -> str:
    with row.naming_place():
        return options.text(row.string(key), "The text", options.MAX_TEXT_CHARACTERS)


def checked_sentiment(row: Row) -> str:
    with row.naming_place():
        return options.one_of(row.string("sentiment"), options.SENTIMENTS, "sentiment")


def checked_topic(row: Row) -> str:
    with row.naming_place():
        return options.one_of(row.string("topic"), TOPICS, "topic")
