"""The order of the stages, and what each depends on.

A stage is rerun only when its own settings or an earlier result that it reads have changed.
"""

from functools import cached_property
from pathlib import Path
from typing import TypeVar

import safetensors.torch
import torch
from torch import Tensor

from maclasa.checkpoint.manifest import Manifest, Part, PartName
from maclasa.checkpoint.store import Checkpoint
from maclasa.models.backbones import Adapted
from maclasa.models.classifiers import Classifiers
from maclasa.models.devices import fast_dtype
from maclasa.models.encoder import Encoder
from maclasa.models.priors import Priors
from maclasa.models.weights import Weights, export_weights, fingerprint, import_weights
from maclasa.models.writer import Writer
from maclasa.training.corpora import digest, prepare_corpora
from maclasa.training.examples import Example
from maclasa.training.latents import Encoded, concatenate, encode
from maclasa.training.recipe import Recipe, WriterUse
from maclasa.training.stages import classifiers, label, priors, vae, writer
from maclasa.training.workspace import Result, Workspace

Backboned = TypeVar("Backboned", bound=Adapted)


class Pipeline:
    """Each stage is a cached property, which runs the stages that it needs first."""

    def __init__(self, recipe: Recipe, work: Path, device: torch.device) -> None:
        self.recipe = recipe
        self.shape = recipe.architecture
        self.device = device
        self.workspace = Workspace(work, recipe.seed)
        self.corpora = prepare_corpora(recipe, self.workspace, device)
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
        trained = import_weights(
            Classifiers(self.shape, self.recipe.aspects), self.classifiers.value
        )
        for name, examples in self.corpora.held_out.items():
            classifiers.report_accuracy(trained, name, self._encoded(name, examples).value)
        weights: dict[PartName, Weights] = {
            "encoder": self.joint.value["encoder"],
            "classifiers": export_weights(self._steering),
            "priors": self.priors.value,
            "writer": self.writer.value,
        }
        encoder = fingerprint(weights["encoder"])
        parts = {name: Part(sha256=fingerprint(w), encoder=encoder) for name, w in weights.items()}
        manifest = Manifest(architecture=self.shape, aspects=self.recipe.steerable, parts=parts)
        return Checkpoint(
            manifest, {name: safetensors.torch.save(w) for name, w in weights.items()}
        )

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
            encoder = self._trainable(self._load_encoder(start.value["encoder"]))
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
            network = self._trainable(import_weights(network, self.joint.value["writer"]))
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

    def _encoded(self, name: str, examples: list[Example]) -> Result[Encoded]:
        inputs = [self.joint.key, digest(examples)]
        return self.workspace.stage(
            f"latents-{name}", inputs, lambda _: encode(self._frozen_encoder, examples)
        )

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

    @cached_property
    def _frozen_encoder(self) -> Encoder:
        encoder = self._load_encoder(self.joint.value["encoder"])
        encoder.merge_adapters(fast_dtype(self.device))
        return encoder.to(self.device)

    def _load_encoder(self, weights: Weights) -> Encoder:
        return import_weights(Encoder(self.shape.encoder, self.shape.latent_size), weights)

    def _trainable(self, network: Backboned) -> Backboned:
        network.to(self.device).prepare_training(fast_dtype(self.device))
        return network
