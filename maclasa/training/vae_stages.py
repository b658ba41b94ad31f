"""The two stages that shape the latent space, and what each depends on."""

from functools import cached_property
from pathlib import Path

from maclasa.models.encoder import Encoder
from maclasa.models.weights import Weights, export_weights, fingerprint, import_weights
from maclasa.models.writer import Writer
from maclasa.training.corpora import digest
from maclasa.training.run import Run
from maclasa.training.stages import vae
from maclasa.training.workspace import Result


class VaeStages:
    def __init__(self, run: Run) -> None:
        self.run = run
        self.labelled = [
            example
            for name, corpus in run.recipe.corpora.items()
            if corpus.encoder
            for example in self.run.corpora.encoder[name] * corpus.encoder.repeats
        ]

    @cached_property
    def encoder(self) -> Result[dict[str, Weights]]:
        start = self.run.base.starts.get("encoder")

        def train(progress: Path) -> dict[str, Weights]:
            encoder = Encoder(self.run.shape.encoder, self.run.shape.latent_size)
            self.run.trainable(import_weights(encoder, start) if start else encoder)
            heads = vae.Heads(self.run.recipe, encoder.width).to(self.run.device)
            vae.train_encoder(self.run.recipe, encoder, heads, self.labelled, progress)
            return {"encoder": export_weights(encoder), "heads": export_weights(heads)}

        inputs = [self._objective, self.run.recipe.stages.encoder, start and fingerprint(start)]
        return self.run.workspace.stage("encoder", inputs, train)

    @cached_property
    def joint(self) -> Result[dict[str, Weights]]:
        start, earlier = self.encoder, self.run.base.starts.get("writer")
        prose = [
            e
            for name, use in self.run.writer_uses.items()
            for e in self.run.corpora.writer[name] * use.repeats
        ]

        def train(progress: Path) -> dict[str, Weights]:
            encoder = Encoder(self.run.shape.encoder, self.run.shape.latent_size)
            self.run.trainable(import_weights(encoder, start.value["encoder"]))
            heads = import_weights(vae.Heads(self.run.recipe, encoder.width), start.value["heads"])
            writer = Writer(self.run.shape.writer, self.run.shape.latent_size)
            if earlier:
                import_weights(writer, earlier)
            else:
                writer.calibrate(prose[0].text)
            self.run.trainable(writer)
            heads.to(self.run.device)
            vae.train_jointly(
                self.run.recipe, encoder, heads, writer, self.labelled, prose, progress
            )
            return {"encoder": export_weights(encoder), "writer": export_weights(writer)}

        inputs = [start.key, self.run.shape.writer, self.run.recipe.stages.joint, digest(prose)]
        return self.run.workspace.stage(
            "joint", [self._objective, inputs, earlier and fingerprint(earlier)], train
        )

    @cached_property
    def _objective(self) -> list[object]:
        """What both stages depend on."""
        recipe, shape = self.run.recipe, self.run.shape
        settings = [shape.encoder, shape.latent_size, recipe.losses, recipe.stages.sort_by_length]
        return [settings, self.run.label_sets, digest(self.labelled)]
