"""Train the writer at length on cached latents."""

from pathlib import Path

import torch
from torch import Tensor

from maclasa.models.devices import mixed_precision
from maclasa.models.writer import Writer
from maclasa.training.latents import Encoded
from maclasa.training.loop import optimise, plan_batches
from maclasa.training.recipe import Recipe
from maclasa.training.stages.label import group_by_combination

_LENDERS = 6


def train_writer(
    recipe: Recipe, writer: Writer, data: Encoded, prior_weights: Tensor, progress: Path
) -> None:
    """Reconstruction, and for texts with a prompt also the task that generation really sets.

    A sampled latent knows nothing of the user's opening words. So a prompted text at times
    borrows the latent of another text with its attributes, the closest of a few, and only the
    words after the prompt are scored.
    """
    schedule = recipe.stages.writer
    lengths = [len(ids) for ids in writer.tokenize([example.text for example in data.examples])]
    batches = plan_batches(lengths, schedule.batch_size, schedule.steps, recipe.seed + 2)
    alike: dict[int, Tensor] = {}
    for rows in group_by_combination(data.examples, list(recipe.steerable)).values():
        alike |= dict.fromkeys(rows, torch.tensor(rows))

    def lender(row: int) -> int:
        group = alike[row]
        drawn = group[torch.multinomial(prior_weights[group] + 1e-9, _LENDERS, replacement=True)]
        means = data.posterior.mean
        return int(drawn[torch.cosine_similarity(means[drawn], means[row]).argmax()])

    def objective(step: int) -> dict[str, Tensor]:
        texts, prompts, sources = [], [], []
        for row in batches[step]:
            example = data.examples[row]
            borrows = bool(example.prompt) and float(torch.rand(())) < schedule.borrow_latent
            texts.append(example.text)
            prompts.append(example.prompt if borrows else "")
            sources.append(lender(row) if borrows else row)
        latents = data.sample(torch.tensor(sources)).to(writer.device)
        with mixed_precision(writer.device):
            nll = writer(texts, latents, prompts).sum()
        return {"loss": nll / sum(lengths[row] + 1 for row in batches[step])}

    optimise(objective, {writer: schedule.learning_rate}, schedule.steps, progress, recipe.seed)
