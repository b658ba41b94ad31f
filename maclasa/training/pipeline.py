"""The order of the stages, and what each depends on.

A stage is rerun only when its own settings or an earlier result that it reads have changed.
"""

from collections.abc import Callable
from functools import cached_property
from pathlib import Path
from typing import TypeVar

import torch
from torch import Tensor

from maclasa.atlas.build import build_layout
from maclasa.checkpoint.manifest import PartName, part_names
from maclasa.checkpoint.networks import Networks
from maclasa.checkpoint.store import Checkpoint, Parts
from maclasa.models.backbones import Adapted
from maclasa.models.classifiers import Classifiers
from maclasa.models.devices import fast_dtype
from maclasa.models.encoder import Encoder
from maclasa.models.priors import Priors
from maclasa.models.weights import Weights, export_weights, import_weights
from maclasa.models.writer import Writer
from maclasa.training.corpora import Corpora, digest
from maclasa.training.latent_cache import LatentCache
from maclasa.training.latents import Encoded, concatenate
from maclasa.training.recipe import Recipe, WriterUse
from maclasa.training.slider_stages import SliderStages
from maclasa.training.stages import classifiers, label, priors, vae, writer
from maclasa.training.workspace import Result, Workspace

Backboned = TypeVar("Backboned", bound=Adapted)


class Pipeline:
    """Each stage is a cached property, which runs the stages that it needs first."""

    def __init__(
        self, recipe: Recipe, work: Path, device: torch.device, kept: Parts | None = None
    ) -> None:
        """`kept` holds the parts that come from an earlier checkpoint and are not trained."""
        self.recipe = recipe
        self.shape = recipe.architecture
        self.device = device
        self.workspace = Workspace(work, recipe.seed)
        self.corpora = Corpora(recipe, self.workspace, device)
        self.parts: Parts = dict(kept or {})
        self.writer_uses: dict[str, WriterUse] = {
            name: corpus.writer for name, corpus in recipe.corpora.items() if corpus.writer
        }
        self.labelled = [
            example
            for name, corpus in recipe.corpora.items()
            if corpus.encoder
            for example in self.corpora.encoder[name] * corpus.encoder.repeats
        ]

    def run(self) -> Checkpoint:
        trainers: dict[PartName, Callable[[], Weights]] = {
            "encoder": lambda: self.joint.value["encoder"],
            "classifiers": self._checked_classifiers,
            "priors": lambda: self.priors.value,
            "writer": lambda: self.writer.value,
            "flow": lambda: self._slider.flow(),
            "editor": lambda: self._slider.editor(self.parts["flow"], self.device),
            "atlas": self._atlas,
        }
        for name in part_names(self.shape):
            if name not in self.parts:
                self.parts[name] = trainers[name]()
        return Checkpoint.of(self.shape, self.recipe.steerable, self.parts)

    @cached_property
    def encoder(self) -> Result[dict[str, Weights]]:
        def run(progress: Path) -> dict[str, Weights]:
            encoder = self._trainable(Encoder(self.shape.encoder, self.shape.latent_size))
            heads = vae.Heads(self.recipe, encoder.width).to(self.device)
            vae.train_encoder(self.recipe, encoder, heads, self.labelled, progress)
            return {"encoder": export_weights(encoder), "heads": export_weights(heads)}

        settings = [self.shape.encoder, self.shape.latent_size, self.recipe.losses]
        inputs = [
            settings,
            list(self.recipe.aspects),
            self.recipe.stages.encoder,
            digest(self.labelled),
        ]
        return self.workspace.stage("encoder", inputs, run)

    @cached_property
    def joint(self) -> Result[dict[str, Weights]]:
        start = self.encoder
        prose = [
            e
            for name, use in self.writer_uses.items()
            for e in self.corpora.writer[name] * use.repeats
        ]

        def run(progress: Path) -> dict[str, Weights]:
            encoder = Encoder(self.shape.encoder, self.shape.latent_size)
            self._trainable(import_weights(encoder, start.value["encoder"]))
            heads = import_weights(vae.Heads(self.recipe, encoder.width), start.value["heads"])
            writer = Writer(self.shape.writer, self.shape.latent_size)
            writer.calibrate(prose[0].text)
            self._trainable(writer)
            heads.to(self.device)
            vae.train_jointly(self.recipe, encoder, heads, writer, self.labelled, prose, progress)
            return {"encoder": export_weights(encoder), "writer": export_weights(writer)}

        inputs = [start.key, self.shape.writer, self.recipe.stages.joint, digest(prose)]
        return self.workspace.stage("joint", inputs, run)

    @cached_property
    def classifiers(self) -> Result[Weights]:
        rows = classifiers.training_rows(self.recipe, self.corpora.encoder)
        sources = [self._encoded("labelled", rows), *self._prose.values()]

        def run(progress: Path) -> Weights:
            network = Classifiers(self.shape, self.recipe.aspects)
            data = concatenate(source.value for source in sources)
            classifiers.train_classifiers(self.recipe, network, data, progress)
            return export_weights(network)

        settings = [self.shape.classifier_width, self.recipe.stages.classifiers]
        return self.workspace.stage("classifiers", [[s.key for s in sources], settings], run)

    @cached_property
    def labels(self) -> Result[dict[str, Encoded]]:
        network = self._steering
        limits = {name: use.balanced_rows for name, use in self.writer_uses.items()}
        return self.workspace.stage(
            "label",
            [self.classifiers.key, list(self.recipe.steerable), limits],
            lambda _: {n: label.label(network, p.value, limits[n]) for n, p in self._prose.items()},
        )

    @cached_property
    def priors(self) -> Result[Weights]:
        data, weights = self._pool

        def run(progress: Path) -> Weights:
            network = Priors(self.shape)
            priors.fit_priors(self.recipe, network, data, weights, progress)
            return export_weights(network)

        settings = [self.writer_uses, self.shape.mixture_components, self.recipe.stages.gan]
        return self.workspace.stage("priors", [self.labels.key, settings], run)

    @cached_property
    def writer(self) -> Result[Weights]:
        data, weights = self._pool

        def run(progress: Path) -> Weights:
            network = Writer(self.shape.writer, self.shape.latent_size)
            self._trainable(import_weights(network, self.joint.value["writer"]))
            writer.train_writer(self.recipe, network, data, weights, progress)
            return export_weights(network)

        inputs = [self.joint.key, self.labels.key, self.writer_uses, self.recipe.stages.writer]
        return self.workspace.stage("writer", inputs, run)

    @cached_property
    def _steering(self) -> Classifiers:
        """The classifiers of the steerable aspects alone."""
        network = Classifiers(self.shape, self.recipe.steerable)
        return import_weights(
            network, {name: self.classifiers.value[name] for name in network.state_dict()}
        )

    @cached_property
    def _prose(self) -> dict[str, Result[Encoded]]:
        return {name: self._encoded(name, rows) for name, rows in self.corpora.writer.items()}

    @cached_property
    def _encoded(self) -> LatentCache:
        return LatentCache(self.shape, self.parts["encoder"], self.workspace, self.device)

    @cached_property
    def _slider(self) -> SliderStages:
        return SliderStages(self.recipe, self.corpora, self._encoded, self.workspace)

    def _atlas(self) -> Weights:
        """It needs only the parts that generation needs."""
        size = self.shape.atlas_size or 0
        shape = self.shape.model_copy(update={"slider": None, "atlas_size": None})
        parts = {name: self.parts[name] for name in part_names(shape)}
        checkpoint = Checkpoint.of(shape, self.recipe.steerable, parts)

        def run(_progress: Path) -> Weights:
            networks = Networks(checkpoint, self.device)
            return build_layout(networks, size, self.corpora.texts, self.recipe.seed).to_weights()

        return self.workspace.stage("atlas", [checkpoint.manifest, size], run).value

    def _checked_classifiers(self) -> Weights:
        every = import_weights(Classifiers(self.shape, self.recipe.aspects), self.classifiers.value)
        for name, examples in self.corpora.held_out.items():
            classifiers.report_accuracy(every, name, self._encoded(name, examples).value)
        return export_weights(self._steering)

    @cached_property
    def _pool(self) -> tuple[Encoded, Tensor]:
        """The writer's texts with their repeats, and each row's weight in the priors."""
        corpora = self.labels.value
        parts: list[Encoded] = []
        weights: list[float] = []
        for name, use in self.writer_uses.items():
            parts += [corpora[name]] * use.repeats
            weights += [use.prior_weight / use.repeats] * len(corpora[name].examples) * use.repeats
        return concatenate(parts), torch.tensor(weights)

    def _trainable(self, network: Backboned) -> Backboned:
        network.to(self.device).prepare_training(fast_dtype(self.device))
        return network
