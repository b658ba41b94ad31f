"""The stages that generation needs once the encoder is frozen, and what each depends on."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import torch

from maclasa.models.classifiers import Classifiers
from maclasa.models.priors import Priors
from maclasa.models.weights import Weights, export_weights, fingerprint, import_weights
from maclasa.models.writer import Writer
from maclasa.sampling.steering import Steering
from maclasa.sampling.whitening import Whitening
from maclasa.training.examples import Example
from maclasa.training.latents import Encoded, concatenate
from maclasa.training.run import Run
from maclasa.training.stages import classifiers, label, preference, priors, writer
from maclasa.training.stages.writer import Reconstruction
from maclasa.training.workspace import Result


@dataclass
class GenerationStages:
    run: Run

    def checked_classifiers(self) -> Weights:
        """Those of the steerable aspects: the recipe's, and any that are kept."""
        every = import_weights(
            Classifiers(self.run.shape, self.run.recipe.aspects), self.classifiers.value
        )
        for name, examples in self.run.corpora.held_out.items():
            classifiers.report_accuracy(every, name, self.run.latents(name, examples).value)
        known = self.run.base.starts.get("classifiers", {}) | self.classifiers.value
        return {
            name: known[name] for name in Classifiers(self.run.shape, self.run.aspects).state_dict()
        }

    @cached_property
    def classifiers(self) -> Result[Weights]:
        rows = classifiers.training_rows(self.run.recipe, self.run.corpora.encoder)
        sources = [self.run.latents("labelled", rows), *self._prose.values()]

        def train(progress: Path) -> Weights:
            network = Classifiers(self.run.shape, self.run.recipe.aspects)
            data = concatenate(source.value for source in sources)
            classifiers.train_classifiers(self.run.recipe, network, data, progress)
            return export_weights(network)

        settings = [
            self.run.shape.classifier_width,
            self.run.label_sets,
            self.run.recipe.stages.classifiers,
        ]
        return self.run.workspace.stage("classifiers", [[s.key for s in sources], settings], train)

    @cached_property
    def labels(self) -> Result[dict[str, Encoded]]:
        network, uses = self._steering, self.run.writer_uses
        limits = {name: [use.balanced_rows, use.balanced_aspects] for name, use in uses.items()}
        keys = [prose.key for prose in self._prose.values()]
        return self.run.workspace.stage(
            "label",
            [fingerprint(self.run.parts["classifiers"]), list(self.run.aspects), keys, limits],
            lambda _: {n: label.label(network, p.value, uses[n]) for n, p in self._prose.items()},
        )

    @cached_property
    def priors(self) -> Result[Weights]:
        task = self.reconstruction
        # Aspects that are kept need their part of the space, which the new texts may not cover.
        start = self.run.base.starts["priors"] if self.run.base.aspects else None

        def train(progress: Path) -> Weights:
            network, earlier = Priors(self.run.shape), None
            if start:
                shape = self.run.shape.model_copy(
                    update={"mixture_components": len(start["shares"])}
                )
                earlier = import_weights(Priors(shape), start)
            priors.fit_priors(
                self.run.recipe, network, task.data, task.prior_weights, earlier, progress
            )
            return export_weights(network)

        settings = [
            self.run.writer_uses,
            self.run.shape.mixture_components,
            self.run.recipe.stages.gan,
        ]
        inputs = [self.labels.key, settings, start and fingerprint(start)]
        return self.run.workspace.stage("priors", inputs, train)

    def writer(self, start: Weights) -> Weights:
        run = self.run

        def train(progress: Path) -> Weights:
            network = import_weights(Writer(run.shape.writer, run.shape.latent_size), start)
            writer.train_writer(run.recipe, run.trainable(network), self.reconstruction, progress)
            return export_weights(network)

        inputs = [fingerprint(start), self.labels.key, run.writer_uses, run.recipe.stages.writer]
        return self._preferring(run.workspace.stage("writer", inputs, train))

    def _preferring(self, start: Result[Weights]) -> Weights:
        run, schedule, marked = self.run, self.run.recipe.preferences, self.run.corpora.preferences
        if schedule is None:
            return start.value
        drafts = run.latents("drafts", [Example(text) for each in marked for text in each.marks])

        def train(progress: Path) -> Weights:
            prior, seed = import_weights(Priors(run.shape), run.parts["priors"]), run.recipe.seed
            steering = Steering(self._steering, prior, Whitening.of(prior))
            means = drafts.value.posterior.mean
            latents = preference.steered_latents(steering, marked, means, seed)
            relaxed = preference.relax_adapters(start.value, schedule.adapter_share)
            network = import_weights(Writer(run.shape.writer, run.shape.latent_size), relaxed)
            preference.train_preferences(
                schedule,
                run.trainable(network),
                marked,
                latents,
                self.reconstruction,
                progress,
                seed,
            )
            return export_weights(network)

        settings = [schedule.model_dump(exclude={"file", "blend"}), run.aspects]
        inputs = [start.key, fingerprint(run.parts["priors"]), marked, settings]
        trained = run.workspace.stage("preference", inputs, train).value
        return preference.blend(start.value, trained, schedule.blend)

    @cached_property
    def reconstruction(self) -> Reconstruction:
        """The writer's texts with their repeats, and each row's weight in the priors."""
        corpora = self.labels.value
        parts: list[Encoded] = []
        weights: list[float] = []
        for name, use in self.run.writer_uses.items():
            parts += [corpora[name]] * use.repeats
            weights += [use.prior_weight / use.repeats] * len(corpora[name].examples) * use.repeats
        return Reconstruction(self.run.recipe, concatenate(parts), torch.tensor(weights))

    @cached_property
    def _steering(self) -> Classifiers:
        return import_weights(
            Classifiers(self.run.shape, self.run.aspects), self.run.parts["classifiers"]
        )

    @cached_property
    def _prose(self) -> dict[str, Result[Encoded]]:
        return {
            name: self.run.latents(name, rows) for name, rows in self.run.corpora.writer.items()
        }
