"""The order of the stages, and what each depends on.

A stage is rerun only when its own settings or an earlier result that it reads have changed.
"""

from collections.abc import Callable
from functools import cached_property
from pathlib import Path
from typing import TypeVar

import torch

from maclasa.atlas.build import build_layout
from maclasa.checkpoint.manifest import PartName, part_names
from maclasa.checkpoint.networks import Networks
from maclasa.checkpoint.store import Checkpoint, Parts
from maclasa.errors import DataError
from maclasa.models.backbones import Adapted
from maclasa.models.classifiers import Classifiers
from maclasa.models.encoder import Encoder
from maclasa.models.priors import Priors
from maclasa.models.weights import Weights, export_weights, fingerprint, import_weights
from maclasa.models.writer import Writer
from maclasa.training.cluster import training_dtype
from maclasa.training.corpora import Corpora, digest
from maclasa.training.latent_cache import LatentCache
from maclasa.training.latents import Encoded, concatenate
from maclasa.training.recipe import Recipe, WriterUse
from maclasa.training.reuse import Inheritance
from maclasa.training.slider_stages import SliderStages
from maclasa.training.stages import classifiers, label, polish, priors, vae, writer
from maclasa.training.stages.writer import Lesson, Reconstruction
from maclasa.training.workspace import Result, Workspace

Backboned = TypeVar("Backboned", bound=Adapted)


class Pipeline:
    """Each stage is a cached property, which runs the stages that it needs first."""

    def __init__(
        self, recipe: Recipe, work: Path, device: torch.device, base: Inheritance | None = None
    ) -> None:
        self.base = base or Inheritance()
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
            "writer": lambda: self._polished() if self.recipe.stages.polish else self.writer.value,
            "flow": lambda: self._slider.flow(),
            "editor": lambda: self._slider.editor(self.parts["flow"], self.device),
            "atlas": self._atlas,
        }
        for name in part_names(self.shape):
            if name not in self.parts:
                self.parts[name] = trainers[name]()
        return Checkpoint.of(self.shape, self.aspects, self.parts).with_taught(self.base.taught)

    @cached_property
    def encoder(self) -> Result[dict[str, Weights]]:
        start = self.base.starts.get("encoder")

        def run(progress: Path) -> dict[str, Weights]:
            encoder = Encoder(self.shape.encoder, self.shape.latent_size)
            self._trainable(import_weights(encoder, start) if start else encoder)
            heads = vae.Heads(self.recipe, encoder.width).to(self.device)
            vae.train_encoder(self.recipe, encoder, heads, self.labelled, progress)
            return {"encoder": export_weights(encoder), "heads": export_weights(heads)}

        settings = [self.shape.encoder, self.shape.latent_size, self.recipe.losses]
        inputs = [
            settings,
            self._label_sets,
            self.recipe.stages.encoder,
            digest(self.labelled),
            start and fingerprint(start),
        ]
        return self.workspace.stage("encoder", inputs, run)

    @cached_property
    def joint(self) -> Result[dict[str, Weights]]:
        start, earlier = self.encoder, self.base.starts.get("writer")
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
            if earlier:
                import_weights(writer, earlier)
            else:
                writer.calibrate(prose[0].text)
            self._trainable(writer)
            heads.to(self.device)
            vae.train_jointly(self.recipe, encoder, heads, writer, self.labelled, prose, progress)
            return {"encoder": export_weights(encoder), "writer": export_weights(writer)}

        inputs = [start.key, self.shape.writer, self.recipe.stages.joint, digest(prose)]
        return self.workspace.stage("joint", [inputs, earlier and fingerprint(earlier)], run)

    @cached_property
    def classifiers(self) -> Result[Weights]:
        rows = classifiers.training_rows(self.recipe, self.corpora.encoder)
        sources = [self._encoded("labelled", rows), *self._prose.values()]

        def run(progress: Path) -> Weights:
            network = Classifiers(self.shape, self.recipe.aspects)
            data = concatenate(source.value for source in sources)
            classifiers.train_classifiers(self.recipe, network, data, progress)
            return export_weights(network)

        settings = [self.shape.classifier_width, self._label_sets, self.recipe.stages.classifiers]
        return self.workspace.stage("classifiers", [[s.key for s in sources], settings], run)

    @cached_property
    def labels(self) -> Result[dict[str, Encoded]]:
        network, uses = self._steering, self.writer_uses
        limits = {name: [use.balanced_rows, use.balanced_aspects] for name, use in uses.items()}
        keys = [prose.key for prose in self._prose.values()]
        return self.workspace.stage(
            "label",
            [fingerprint(self.parts["classifiers"]), list(self.aspects), keys, limits],
            lambda _: {n: label.label(network, p.value, uses[n]) for n, p in self._prose.items()},
        )

    @cached_property
    def priors(self) -> Result[Weights]:
        task = self._reconstruction
        # Aspects that are kept need their part of the space, which the new texts may not cover.
        start = self.base.starts["priors"] if self.base.aspects else None

        def run(progress: Path) -> Weights:
            network, earlier = Priors(self.shape), None
            if start:
                shape = self.shape.model_copy(update={"mixture_components": len(start["shares"])})
                earlier = import_weights(Priors(shape), start)
            priors.fit_priors(
                self.recipe, network, task.data, task.prior_weights, earlier, progress
            )
            return export_weights(network)

        settings = [self.writer_uses, self.shape.mixture_components, self.recipe.stages.gan]
        inputs = [self.labels.key, settings, start and fingerprint(start)]
        return self.workspace.stage("priors", inputs, run)

    @cached_property
    def writer(self) -> Result[Weights]:
        start = (
            self.base.starts["writer"]
            if "encoder" in self.base.kept
            else self.joint.value["writer"]
        )

        def run(progress: Path) -> Weights:
            network = self._writer_from(start)
            writer.train_writer(self.recipe, network, self._reconstruction, progress)
            return export_weights(network)

        inputs = [fingerprint(start), self.labels.key, self.writer_uses, self.recipe.stages.writer]
        return self.workspace.stage("writer", inputs, run)

    def _polished(self) -> Weights:
        schedule, seed, start = self.recipe.stages.polish, self.recipe.seed, self.writer.value
        assert schedule
        checkpoint = self._generator(start)

        def choose(_progress: Path) -> list[Lesson]:
            reader = Writer(self.shape.writer, self.shape.latent_size)
            reader.to(self.device).merge_adapters(training_dtype(self.device))
            networks = Networks(checkpoint, self.device)
            return polish.choose_drafts(schedule, networks, reader, self._reconstruction, seed)

        settings = [schedule.latents, schedule.drafts, schedule.temperature]
        lessons = self.workspace.stage("drafts", [checkpoint.manifest, settings], choose)
        if not lessons.value:
            raise DataError("No draft is good enough to polish with. Train the writer for longer.")

        def run(progress: Path) -> Weights:
            network, task = self._writer_from(start), self._reconstruction
            polish.polish_writer(schedule, network, lessons.value, task, progress, seed)
            return export_weights(network)

        return self.workspace.stage("polish", [self.writer.key, lessons.key, schedule], run).value

    @property
    def _label_sets(self) -> list[object]:
        return [
            [name, aspect.labels, aspect.graded] for name, aspect in self.recipe.aspects.items()
        ]

    @cached_property
    def _steering(self) -> Classifiers:
        return import_weights(Classifiers(self.shape, self.aspects), self.parts["classifiers"])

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
        size, checkpoint = self.shape.atlas_size or 0, self._generator(self.parts["writer"])

        def run(_progress: Path) -> Weights:
            networks = Networks(checkpoint, self.device)
            return build_layout(networks, size, self.corpora.texts, self.recipe.seed).to_weights()

        return self.workspace.stage("atlas", [checkpoint.manifest, size], run).value

    def _generator(self, writer_weights: Weights) -> Checkpoint:
        """Only the parts that generation needs."""
        shape = self.shape.model_copy(update={"slider": None, "atlas_size": None})
        parts: Parts = self.parts | {"writer": writer_weights}
        return Checkpoint.of(shape, self.aspects, {name: parts[name] for name in part_names(shape)})

    def _checked_classifiers(self) -> Weights:
        """Those of the steerable aspects: the recipe's, and any that are kept."""
        every = import_weights(Classifiers(self.shape, self.recipe.aspects), self.classifiers.value)
        for name, examples in self.corpora.held_out.items():
            classifiers.report_accuracy(every, name, self._encoded(name, examples).value)
        known = self.base.starts.get("classifiers", {}) | self.classifiers.value
        return {name: known[name] for name in Classifiers(self.shape, self.aspects).state_dict()}

    @cached_property
    def _reconstruction(self) -> Reconstruction:
        """The writer's texts with their repeats, and each row's weight in the priors."""
        corpora = self.labels.value
        parts: list[Encoded] = []
        weights: list[float] = []
        for name, use in self.writer_uses.items():
            parts += [corpora[name]] * use.repeats
            weights += [use.prior_weight / use.repeats] * len(corpora[name].examples) * use.repeats
        return Reconstruction(self.recipe, concatenate(parts), torch.tensor(weights))

    def _writer_from(self, weights: Weights) -> Writer:
        network = Writer(self.shape.writer, self.shape.latent_size)
        return self._trainable(import_weights(network, weights))

    def _trainable(self, network: Backboned) -> Backboned:
        network.to(self.device).prepare_training(training_dtype(self.device))
        return network
