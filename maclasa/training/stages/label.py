"""Labelling: give each of the writer's texts every attribute, and balance the combinations."""

import math
from collections import defaultdict
from dataclasses import replace

import torch

from maclasa.models.classifiers import Classifiers
from maclasa.training.examples import Example
from maclasa.training.latents import Encoded
from maclasa.training.recipe import WriterUse

Combination = tuple[int, ...]


@torch.no_grad()
def label(classifiers: Classifiers, data: Encoded, use: WriterUse) -> Encoded:
    """Model-label the aspects that a text's corpus does not give.

    With `use.balanced_rows`, each combination of labels keeps at most its share of them: the texts
    of which the classifiers are surest.
    """
    aspects = classifiers.aspects
    predicted = {name: classifiers(data.posterior.mean, name).exp().tolist() for name in aspects}
    examples = [
        replace(example, labels={name: predicted[name][row] for name in aspects} | example.labels)
        for row, example in enumerate(data.examples)
    ]
    labelled = Encoded(examples, data.posterior)
    if use.balanced_rows is None:
        return labelled

    aspects = {name: aspects[name] for name in use.balanced_aspects or aspects}
    share = math.ceil(
        use.balanced_rows / math.prod(len(aspect.labels) for aspect in aspects.values())
    )
    kept: list[int] = []
    for combination, rows in group_by_combination(examples, list(aspects)).items():
        chosen = list(zip(aspects, combination, strict=True))
        certainty = {row: math.prod(predicted[name][row][i] for name, i in chosen) for row in rows}
        kept += sorted(rows, key=certainty.__getitem__, reverse=True)[:share]
    return labelled.select(torch.tensor(kept))


def group_by_combination(
    examples: list[Example], aspects: list[str]
) -> dict[Combination, list[int]]:
    groups = defaultdict(list)
    for row, example in enumerate(examples):
        shares = [example.labels[name] for name in aspects]
        groups[tuple(share.index(max(share)) for share in shares)].append(row)
    return groups
