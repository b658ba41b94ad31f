"""Train the writer at length on cached latents."""

from collections.abc import Sequence
from pathlib import Path

import torch
from torch import Tensor

from maclasa.models.writer import Writer
from maclasa.training.cluster import mixed_precision
from maclasa.training.latents import Encoded
from maclasa.training.loop import optimise, plan_batches
from maclasa.training.recipe import Recipe
from maclasa.training.stages.label import group_by_combination

_LENDERS = 6


class Reconstruction:
    """Reconstruction, and for texts with a prompt also the task that generation really sets.

    A sampled latent knows nothing of the user's opening words. So a prompted text at times
    borrows the latent of another text with its attributes, the closest of a few, and only the
    words after the prompt are scored.
    """

    def __init__(self, recipe: Recipe, data: Encoded, prior_weights: Tensor) -> None:
        self.data, self.prior_weights = data, prior_weights
        self._borrowing = recipe.stages.writer.borrow_latent
        self._alike: dict[int, Tensor] = {}
        for rows in group_by_combination(data.examples, list(recipe.steerable)).values():
            self._alike |= dict.fromkeys(rows, torch.tensor(rows))

    def batch(self, rows: Sequence[int]) -> tuple[list[str], list[str], Tensor]:
        """The texts, their unscored opening words, and their latents."""
        examples = [self.data.examples[row] for row in rows]
        chances = torch.rand(len(rows)).tolist()
        prompts = [
            e.prompt if c < self._borrowing else "" for e, c in zip(examples, chances, strict=True)
        ]
        sources = [self._lender(row) if p else row for row, p in zip(rows, prompts, strict=True)]
        return [e.text for e in examples], prompts, self.data.sample(torch.tensor(sources))

    def _lender(self, row: int) -> int:
        group, means = self._alike[row], self.data.posterior.mean
        drawn = group[
            torch.multinomial(self.prior_weights[group] + 1e-9, _LENDERS, replacement=True)
        ]
        return int(drawn[torch.cosine_similarity(means[drawn], means[row]).argmax()])


def train_writer(recipe: Recipe, writer: Writer, task: Reconstruction, progress: Path) -> None:
    schedule = recipe.stages.writer
    lengths = [len(ids) for ids in writer.token_ids([e.text for e in task.data.examples])]
    batches = plan_batches(lengths, schedule.batch_size, schedule.steps, recipe.seed + 2)

    def objective(step: int) -> dict[str, Tensor]:
        texts, prompts, latents = task.batch(batches[step])
        with mixed_precision(writer.device):
            nll = writer(texts, latents.to(writer.device), prompts).sum()
        return {"loss": nll / sum(lengths[row] + 1 for row in batches[step])}

    optimise(objective, {writer: schedule.learning_rate}, schedule.steps, progress, recipe.seed)
