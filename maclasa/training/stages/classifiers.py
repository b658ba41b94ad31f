"""Fit the attribute classifiers on frozen latents, and test them on held-out corpora."""

import logging
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path

import torch
from torch import Tensor

from maclasa.models.classifiers import Classifiers
from maclasa.training.examples import Example, label_targets
from maclasa.training.latents import Encoded
from maclasa.training.loop import optimise
from maclasa.training.losses import classification_loss
from maclasa.training.recipe import Recipe

log = logging.getLogger(__name__)
ROWS_PER_CORPUS = 10_000  # Bounds the time spent encoding.
_GRADE_GAIN = 1.25  # A plain "positive" is graded 0.8, and should score as certain.
_CLEAR_LABEL = 0.6  # Held-out rows below this, such as neutral ones, have no right answer.


def training_rows(recipe: Recipe, corpora: Mapping[str, list[Example]]) -> list[Example]:
    """Text that lacks an aspect gets a uniform target, so that confidence means presence."""
    rows = []
    for name, examples in corpora.items():
        use = recipe.corpora[name].encoder
        sizes = {
            aspect: len(recipe.aspects[aspect].labels) for aspect in (use.lacks if use else ())
        }
        uniform = {aspect: [1 / size] * size for aspect, size in sizes.items()}
        limit = None if recipe.corpora[name].keep_all else ROWS_PER_CORPUS
        rows += [replace(e, labels=uniform | e.labels) for e in examples[:limit]]
    return rows


def train_classifiers(
    recipe: Recipe, classifiers: Classifiers, data: Encoded, progress: Path
) -> None:
    schedule = recipe.stages.classifiers
    targets = {}
    for name, aspect in recipe.aspects.items():
        target = label_targets(data.examples, name, len(aspect.labels))
        if aspect.graded:
            sharpened = (0.5 + _GRADE_GAIN * (target - 0.5)).clamp(0, 1)
            target = sharpened * target.any(-1, keepdim=True)
        targets[name] = target

    def objective(_step: int) -> dict[str, Tensor]:
        rows = torch.randint(len(data.examples), (schedule.batch_size,))
        latents = data.sample(rows)
        logits = {name: classifiers(latents, name) for name in targets}
        return {"loss": classification_loss(logits, {name: t[rows] for name, t in targets.items()})}

    optimise(
        objective, {classifiers: schedule.learning_rate}, schedule.steps, progress, recipe.seed
    )


@torch.no_grad()
def report_accuracy(classifiers: Classifiers, corpus: str, data: Encoded) -> None:
    for name, aspect in classifiers.aspects.items():
        certainty, truth = label_targets(data.examples, name, len(aspect.labels)).max(-1)
        clear = certainty >= _CLEAR_LABEL
        if clear.any():
            right = classifiers(data.posterior.mean, name).argmax(-1) == truth
            accuracy = 100 * right[clear].float().mean()
            log.info("  held out %s: %s %.1f%% of %d", corpus, name, accuracy, clear.sum())
