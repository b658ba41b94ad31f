"""The flow's and the editor's stages, and what each depends on."""

from pathlib import Path

import torch

from maclasa.models.editor import Editor
from maclasa.models.flow import Flow
from maclasa.models.weights import Weights, export_weights, fingerprint, import_weights
from maclasa.options import SENTIMENT
from maclasa.training.cluster import training_dtype
from maclasa.training.corpora import Corpora
from maclasa.training.examples import Example, sentiment_grades
from maclasa.training.latent_cache import LatentCache
from maclasa.training.latents import Encoded, concatenate
from maclasa.training.recipe import Recipe
from maclasa.training.stages.editor import Rewriting, train_critic, train_editor
from maclasa.training.stages.flow import FlowData, train_flow
from maclasa.training.workspace import Result, Workspace


class SliderStages:
    def __init__(
        self, recipe: Recipe, corpora: Corpora, latents: LatentCache, workspace: Workspace
    ) -> None:
        assert recipe.slider
        assert recipe.architecture.slider
        self.recipe, self.training, self.slider = recipe, recipe.slider, recipe.architecture.slider
        self.corpora, self.latents, self.workspace = corpora, latents, workspace
        self.latent_size = recipe.architecture.latent_size

    def flow(self) -> Weights:
        sources = [(self._rungs(), 1, True)] + [
            (self.latents(f"flow-{name}", self.corpora.flow[name]), use.repeats, use.graded)
            for name, corpus in self.recipe.corpora.items()
            if (use := corpus.flow)
        ]

        def run(progress: Path) -> Weights:
            parts = [(s.value, graded) for s, repeats, graded in sources for _ in range(repeats)]
            data = concatenate(part for part, _ in parts)
            sizes = torch.tensor([len(part.examples) for part, _ in parts])
            exact = torch.tensor([graded for _, graded in parts]).repeat_interleave(sizes)
            flow = Flow.of(self.slider, self.latent_size)
            labelled = FlowData(
                data.posterior,
                sentiment_grades(data.examples),
                exact,
                torch.repeat_interleave(sizes),
            )
            train_flow(self.training.flow, flow, labelled, progress, self.recipe.seed)
            return export_weights(flow)

        shape = [self.slider.flow_steps, self.slider.flow_width]
        data = [(source.key, *use) for source, *use in sources]
        return self.workspace.stage("flow", [data, shape, self.training.flow], run).value

    def editor(
        self, flow_weights: Weights, earlier: Weights | None, device: torch.device
    ) -> Weights:
        rungs, ladders, reviews = self._rungs(), self.corpora.ladders, self.corpora.reviews
        flow = import_weights(Flow.of(self.slider, self.latent_size), flow_weights)
        task, seed = Rewriting(flow, ladders, rungs.value.posterior.mean), self.recipe.seed

        def trainable() -> Editor:
            editor = Editor(self.slider.editor, self.latent_size)
            editor.to(device).prepare_training(training_dtype(device))
            return editor

        def rewrite(progress: Path) -> Weights:
            editor = import_weights(trainable(), earlier) if earlier else trainable()
            train_editor(self.training.editor, editor, task, progress, seed)
            return export_weights(editor)

        data = [
            rungs.key,
            [ladder.keep for ladder in ladders],
            fingerprint(flow_weights),
            earlier and fingerprint(earlier),
        ]
        start = self.workspace.stage(
            "editor", [data, self.slider.editor, self.training.editor], rewrite
        )

        def criticise(progress: Path) -> Weights:
            editor = import_weights(trainable(), start.value)
            train_critic(self.training.critic, editor, task, reviews, progress, seed)
            return export_weights(editor)

        return self.workspace.stage(
            "critic", [start.key, data, reviews, self.training.critic], criticise
        ).value

    def _rungs(self) -> Result[Encoded]:
        examples = [
            Example(text, {SENTIMENT: [(1 - ladder.grade(rung)) / 2, (1 + ladder.grade(rung)) / 2]})
            for ladder in self.corpora.ladders
            for rung, text in enumerate(ladder.rungs)
        ]
        return self.latents("ladders", examples)
