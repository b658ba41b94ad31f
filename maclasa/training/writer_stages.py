"""The writer's stages, and what each depends on."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from maclasa.checkpoint.networks import Networks
from maclasa.errors import DataError
from maclasa.models.weights import Weights, export_weights, fingerprint, import_weights
from maclasa.models.writer import Writer
from maclasa.training.cluster import training_dtype
from maclasa.training.run import Run
from maclasa.training.stages import polish, writer
from maclasa.training.stages.writer import Lesson
from maclasa.training.steering_stages import SteeringStages
from maclasa.training.vae_stages import VaeStages
from maclasa.training.workspace import Result


@dataclass
class WriterStages:
    run: Run
    vae: VaeStages
    steering: SteeringStages

    def weights(self) -> Weights:
        return self._polished() if self.run.recipe.stages.polish else self.writer.value

    @cached_property
    def writer(self) -> Result[Weights]:
        start = (
            self.run.base.starts["writer"]
            if "encoder" in self.run.base.kept
            else self.vae.joint.value["writer"]
        )

        def train(progress: Path) -> Weights:
            network = self._writer_from(start)
            writer.train_writer(self.run.recipe, network, self.steering.reconstruction, progress)
            return export_weights(network)

        inputs = [
            fingerprint(start),
            self.steering.labels.key,
            self.run.writer_uses,
            self.run.recipe.stages.writer,
        ]
        return self.run.workspace.stage("writer", inputs, train)

    def _polished(self) -> Weights:
        schedule, seed, start = (
            self.run.recipe.stages.polish,
            self.run.recipe.seed,
            self.writer.value,
        )
        assert schedule
        checkpoint = self.run.generator(start)

        def choose(_progress: Path) -> list[Lesson]:
            reader = Writer(self.run.shape.writer, self.run.shape.latent_size)
            reader.to(self.run.device).merge_adapters(training_dtype(self.run.device))
            networks = Networks(checkpoint, self.run.device)
            return polish.choose_drafts(
                schedule, networks, reader, self.steering.reconstruction, seed
            )

        settings = [schedule.latents, schedule.drafts, schedule.temperature]
        lessons = self.run.workspace.stage("drafts", [checkpoint.manifest, settings], choose)
        if not lessons.value:
            raise DataError("No draft is good enough to polish with. Train the writer for longer.")

        def train(progress: Path) -> Weights:
            network, task = self._writer_from(start), self.steering.reconstruction
            polish.polish_writer(schedule, network, lessons.value, task, progress, seed)
            return export_weights(network)

        return self.run.workspace.stage(
            "polish", [self.writer.key, lessons.key, schedule], train
        ).value

    def _writer_from(self, weights: Weights) -> Writer:
        network = Writer(self.run.shape.writer, self.run.shape.latent_size)
        return self.run.trainable(import_weights(network, weights))
