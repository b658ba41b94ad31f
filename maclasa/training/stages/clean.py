"""Cleaning: choose what each network learns from one corpus."""

import random
import re
from collections.abc import Iterator
from dataclasses import replace

import torch
from tqdm.auto import tqdm

from maclasa.models.devices import fast_dtype
from maclasa.models.names import NameFinder
from maclasa.specs import Pretrained
from maclasa.text.offensive import is_offensive
from maclasa.text.sentences import is_clean_prose, split_sentences
from maclasa.training.examples import Example
from maclasa.training.recipe import Selection, Use

_NAME_CHUNK = 1024


def short_examples(examples: list[Example], use: Use, seed: int) -> list[Example]:
    short = [example for example in examples if len(example.text) <= use.max_characters]
    random.Random(seed).shuffle(short)
    return short[: use.rows]


def uncleaned_examples(examples: list[Example], take: Selection, seed: int) -> list[Example]:
    """The writer must learn to end with a full stop, since it may end nowhere else."""
    if take.rows is not None and take.rows < len(examples):
        examples = random.Random(seed).sample(examples, take.rows)
    return [
        example
        if example.text.rstrip("\"')”’").endswith((".", "!", "?"))
        else replace(example, text=f"{example.text}.")
        for example in examples
        if not is_offensive(example.text)
    ]


def writer_examples(
    examples: list[Example],
    take: Selection,
    name_finder: Pretrained | None,
    device: torch.device,
    seed: int,
) -> list[Example]:
    """Distinct, whole, clean sentences that name nobody.

    A writer that learns from names invents claims about real people. Sentences with a name are
    dropped, since replacing it tends to break the grammar.
    """
    unwanted = {word.lower() for word in take.without_words}
    distinct = {
        piece.text: piece
        for example in examples
        for piece in _pieces(example, take)
        if is_clean_prose(piece.text)
        and not is_offensive(piece.text)
        and unwanted.isdisjoint(re.findall(r"\w+", piece.text.lower()))
    }
    candidates = list(distinct.values())
    random.Random(seed).shuffle(candidates)
    if name_finder is None:
        return candidates[: take.rows]

    finder = NameFinder(name_finder, device, fast_dtype(device))
    kept: list[Example] = []
    for start in tqdm(range(0, len(candidates), _NAME_CHUNK), desc="names", leave=False):
        chunk = candidates[start : start + _NAME_CHUNK]
        found = finder.find([example.text for example in chunk])
        kept += [example for example, names in zip(chunk, found, strict=True) if not names]
        if take.rows is not None and len(kept) >= take.rows:
            break
    return kept[: take.rows]


def _pieces(example: Example, take: Selection) -> Iterator[Example]:
    if take.sentences == "whole":
        yield example
    elif take.sentences == "first":
        yield Example(split_sentences(example.text)[0], example.labels)
    else:  # A document's labels need not hold for each of its sentences.
        yield from (Example(sentence) for sentence in split_sentences(example.text))
