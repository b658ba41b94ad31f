"""What the stages of one run share."""

from functools import cached_property
from pathlib import Path
from typing import TypeVar

import torch

from maclasa.checkpoint.store import Parts
from maclasa.errors import DataError
from maclasa.models.backbones import Adapted
from maclasa.training.cluster import training_dtype
from maclasa.training.corpora import Corpora
from maclasa.training.latent_cache import LatentCache
from maclasa.training.recipe import Recipe, WriterUse
from maclasa.training.reuse import Inheritance
from maclasa.training.workspace import Workspace

Backboned = TypeVar("Backboned", bound=Adapted)


class Run:
    def __init__(self, recipe: Recipe, work: Path, device: torch.device, base: Inheritance) -> None:
        self.base = base
        self.aspects = self.base.aspects | recipe.steerable
        self.recipe = recipe
        self.shape = recipe.architecture
        self.device = device
        self.workspace = Workspace(work, recipe.seed)
        self.corpora = Corpora(recipe, self.workspace, device)
        self.parts: Parts = dict(self.base.kept)
        if self.shape.slider and not recipe.slider and "editor" not in self.parts:
            raise DataError("Recipes give both [slider] and [architecture.slider], or neither.")
        self.writer_uses: dict[str, WriterUse] = {
            name: corpus.writer for name, corpus in recipe.corpora.items() if corpus.writer
        }

    @cached_property
    def latents(self) -> LatentCache:
        return LatentCache(self.shape, self.parts["encoder"], self.workspace, self.device)

    @property
    def label_sets(self) -> list[object]:
        return [
            [name, aspect.labels, aspect.graded] for name, aspect in self.recipe.aspects.items()
        ]

    def trainable(self, network: Backboned) -> Backboned:
        network.to(self.device).prepare_training(training_dtype(self.device))
        return network
