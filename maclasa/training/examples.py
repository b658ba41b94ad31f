"""Corpus rows as training examples, with every label as a distribution."""

import logging
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from textwrap import wrap

import torch

from maclasa.data.rows import Row, nonempty
from maclasa.data.tables import read_table
from maclasa.errors import DataError, one_line
from maclasa.options import SENTIMENT
from maclasa.text.offensive import is_offensive
from maclasa.text.sentences import split_sentences
from maclasa.training.recipe import Corpus, LabelColumn, Source, TrainedAspect

log = logging.getLogger(__name__)
WHOLE_CHARACTERS = 300  # About as much as the writer writes.


@dataclass(frozen=True)
class Example:
    text: str
    labels: dict[str, list[float]] = field(default_factory=dict)
    prompt: str = ""  # Opening words of the text that say nothing about its labels.


def read_examples(source: Source, aspects: Mapping[str, TrainedAspect]) -> list[Example]:
    if source.hub is not None:
        rows = list(
            nonempty(_read_hub_dataset(source.hub, source.subset, source.split), source.hub)
        )
    else:
        rows = list(read_table(Path(str(source.file)), source.text))
    origin = source.hub or source.file
    for labelled in source.labels.values():
        if all(row.get(labelled.column) is None for row in rows):
            found = ", ".join(rows[0].fields)
            raise DataError(f"{origin}: no row has {labelled.column!r}. Keys found: {found}.")
    examples = []
    for row in rows:
        if row.is_blank(source.text):  # A user cannot mend such a row in a Hub data set.
            log.warning("%s: skipped, because its text is empty.", row.place)
        elif isinstance(source, Corpus) and source.keep_all:
            examples += _in_pieces(row, _example(row, source, aspects))
        else:
            examples.append(_example(row, source, aspects))
    return examples


def _read_hub_dataset(name: str, subset: str | None, split: str) -> Iterator[Row]:
    import datasets  # Slow to import, and only training from the Hub needs it.

    try:
        records = datasets.load_dataset(name, subset, split=split)
    except Exception as error:  # Its failures share no narrower base class.
        raise DataError(f"Cannot load the data set {name}: {one_line(error)}") from error
    for number, record in enumerate(records, start=1):
        yield Row.at(f"{name}, {split} row {number}", record)


def _example(row: Row, source: Source, aspects: Mapping[str, TrainedAspect]) -> Example:
    text = row.string(source.text)
    prompt = row.string("prompt") if row.get("prompt") else ""
    labels = {
        name: _distribution(row, labelled, aspects[name])
        for name, labelled in source.labels.items()
        if row.get(labelled.column) is not None
    }
    return Example(text, labels, prompt if text.startswith(prompt) else "")


def _in_pieces(row: Row, example: Example) -> list[Example]:
    """A long row's sentences each keep its labels."""
    text = " ".join(example.text.split())
    if is_offensive(text):
        log.warning("%s: has a slur or an obscenity, so the writer will skip that.", row.place)
    if len(text) <= WHOLE_CHARACTERS:
        return [replace(example, text=text)]
    pieces = (p for sentence in split_sentences(text) for p in wrap(sentence, WHOLE_CHARACTERS))
    return [Example(piece, example.labels) for piece in pieces]


def _distribution(row: Row, labelled: LabelColumn, aspect: TrainedAspect) -> list[float]:
    raw = row.label(labelled.column).lower()
    translations = {key.lower(): value for key, value in labelled.values.items()}
    value = translations.get(raw, raw)
    if labelled.range is not None:
        value = max(-1.0, min(1.0, labelled.gain * _grade(row, raw, *labelled.range)))
    if isinstance(value, float) and aspect.graded:
        return [(1 - value) / 2, (1 + value) / 2]
    labels = [label.lower() for label in aspect.labels]
    if str(value).lower() not in labels:
        valid = ", ".join(translations or aspect.labels)
        raise DataError(f"{row.place}: unknown {labelled.column} {raw!r}. Valid values: {valid}.")
    return [float(label == str(value).lower()) for label in labels]


def _grade(row: Row, raw: str, low: float, high: float) -> float:
    try:
        grade = 2 * (float(raw) - low) / (high - low) - 1
    except (ValueError, ZeroDivisionError):
        grade = float("nan")
    if not -1 <= grade <= 1:
        raise DataError(f"{row.place}: {raw!r} is not a number from {low:g} to {high:g}.")
    return grade


def label_targets(examples: Sequence[Example], name: str, size: int) -> torch.Tensor:
    """(examples, labels) distributions for one aspect; a row of zeros means unlabelled."""
    return torch.tensor([example.labels.get(name, [0.0] * size) for example in examples])


def sentiment_grades(examples: Sequence[Example]) -> torch.Tensor:
    """From -1 to 1."""
    negative, positive = label_targets(examples, SENTIMENT, 2).T
    return positive - negative
