"""The order of the stages.

A stage is rerun only when its own settings or an earlier result that it reads have changed.
"""

from collections.abc import Callable
from functools import cache
from pathlib import Path

import torch

from maclasa.atlas.build import build_layout
from maclasa.checkpoint.manifest import PartName, part_names
from maclasa.checkpoint.networks import Networks
from maclasa.checkpoint.store import Checkpoint
from maclasa.models.weights import Weights
from maclasa.training.generation_stages import GenerationStages
from maclasa.training.recipe import Recipe
from maclasa.training.reuse import Inheritance
from maclasa.training.run import Run
from maclasa.training.slider_stages import SliderStages
from maclasa.training.vae_stages import VaeStages


class Pipeline:
    """Reads and checks every corpus at once. Each stage runs the stages that it needs first."""

    def __init__(
        self, recipe: Recipe, work: Path, device: torch.device, base: Inheritance | None = None
    ) -> None:
        self._run = Run(recipe, work, device, base or Inheritance())

    def run(self) -> Checkpoint:
        run = self._run
        vae, generation = VaeStages(run), GenerationStages(run)
        slider = cache(lambda: SliderStages(run.recipe, run.corpora, run.latents, run.workspace))
        trainers: dict[PartName, Callable[[], Weights]] = {
            "encoder": lambda: vae.joint.value["encoder"],
            "classifiers": generation.checked_classifiers,
            "priors": lambda: generation.priors.value,
            "writer": lambda: generation.writer(
                run.base.starts["writer"]
                if "encoder" in run.base.kept
                else vae.joint.value["writer"]
            ),
            "flow": lambda: slider().flow(),
            "editor": lambda: slider().editor(
                run.parts["flow"],
                run.base.starts.get("editor") if "flow" in run.base.kept else None,
                run.device,
            ),
            "atlas": self._atlas,
        }
        for name in part_names(run.shape):
            if name not in run.parts:
                run.parts[name] = trainers[name]()
        return Checkpoint.of(run.shape, run.aspects, run.parts).with_taught(run.base.taught)

    def _atlas(self) -> Weights:
        """It needs only the parts that generation needs."""
        run = self._run
        size = run.shape.atlas_size or 0
        shape = run.shape.model_copy(update={"slider": None, "atlas_size": None})
        parts = {name: run.parts[name] for name in part_names(shape)}
        checkpoint = Checkpoint.of(shape, run.aspects, parts)

        def build(_progress: Path) -> Weights:
            networks = Networks(checkpoint, run.device)
            return build_layout(networks, size, run.corpora.texts, run.recipe.seed).to_weights()

        return run.workspace.stage("atlas", [checkpoint.manifest, size], build).value
