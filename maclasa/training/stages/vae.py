"""The two stages that shape the latent space: the encoder alone, then with the writer."""

from collections.abc import Sequence
from pathlib import Path
from statistics import fmean

import torch
from torch import Tensor, nn

from maclasa.models.encoder import Encoder
from maclasa.models.writer import Writer
from maclasa.training import losses
from maclasa.training.cluster import mixed_precision
from maclasa.training.examples import Example, label_targets
from maclasa.training.loop import optimise, plan_batches
from maclasa.training.recipe import Recipe


class Heads(nn.Module):
    """Linear readouts of z that exist only to shape the space."""

    def __init__(self, recipe: Recipe, embedding_width: int) -> None:
        super().__init__()
        size = recipe.architecture.latent_size
        self.aspects = nn.ModuleList(
            nn.Linear(size, len(aspect.labels)) for aspect in recipe.aspects.values()
        )
        self.embedding = nn.Linear(size, embedding_width)


class _Objective:
    def __init__(self, recipe: Recipe, encoder: Encoder, heads: Heads, steps: int) -> None:
        self.recipe = recipe
        self.encoder = encoder
        self.heads = heads
        self.steps = steps

    def latent_terms(self, batch: Sequence[Example], step: int) -> tuple[Tensor, dict[str, Tensor]]:
        """Sampled latents, and every term but the reconstruction."""
        weights, device = self.recipe.losses, self.encoder.device
        texts = [example.text for example in batch]
        with mixed_precision(device):
            original = self._original_embeddings(texts) if weights.closeness else None
            posterior = self.encoder(texts)
        latents = posterior.sample()
        targets = {
            name: label_targets(batch, name, len(aspect.labels)).to(device)
            for name, aspect in self.recipe.aspects.items()
        }
        logits = {
            name: head(latents) for name, head in zip(targets, self.heads.aspects, strict=True)
        }
        terms = {
            "kl": losses.thresholded_kl(posterior, weights.kl_threshold),
            "classification": losses.classification_loss(logits, targets),
            "discrepancy": losses.discrepancy_loss(latents, targets),
        }
        terms["loss"] = (
            weights.elbo * losses.kl_weight(step, self.steps, weights.kl_cycles) * terms["kl"]
            + weights.classification * terms["classification"]
            + weights.discrepancy * terms["discrepancy"]
        )
        if original is not None:
            likeness = torch.cosine_similarity(self.heads.embedding(latents), original)
            terms["closeness"] = 1 - likeness.mean()
            terms["loss"] = terms["loss"] + weights.closeness * terms["closeness"]
        return latents, terms

    @torch.no_grad()
    def _original_embeddings(self, texts: list[str]) -> Tensor:
        self.encoder.backbone.disable_adapter_layers()
        embeddings = self.encoder.embed(texts)
        self.encoder.backbone.enable_adapter_layers()
        return embeddings


def train_encoder(
    recipe: Recipe, encoder: Encoder, heads: Heads, labelled: list[Example], progress: Path
) -> None:
    """Everything but the reconstruction, which costs far more than the rest."""
    schedule = recipe.stages.encoder
    objective = _Objective(recipe, encoder, heads, schedule.steps)
    batches = _batches(
        labelled, schedule.batch_size, schedule.steps, recipe.seed, recipe.stages.sort_by_length
    )
    optimise(
        lambda step: objective.latent_terms(batches[step], step)[1],
        {encoder: schedule.learning_rate, heads: 3 * schedule.learning_rate},
        schedule.steps,
        progress,
        recipe.seed,
    )


def train_jointly(
    recipe: Recipe,
    encoder: Encoder,
    heads: Heads,
    writer: Writer,
    labelled: list[Example],
    prose: list[Example],
    progress: Path,
) -> None:
    """The whole objective. Each step reconstructs prose and also classifies labelled text."""
    schedule = recipe.stages.joint
    objective = _Objective(recipe, encoder, heads, schedule.steps)
    prose_batches = _batches(prose, schedule.batch_size, schedule.steps, recipe.seed + 1)
    labelled_batches = _batches(
        labelled,
        2 * schedule.batch_size,
        schedule.steps,
        recipe.seed + 1,
        recipe.stages.sort_by_length,
    )

    def terms_at(step: int) -> dict[str, Tensor]:
        batch = prose_batches[step]
        latents, terms = objective.latent_terms(batch + labelled_batches[step], step)
        if recipe.losses.elbo:
            with mixed_precision(writer.device):
                texts = [example.text for example in batch]
                terms["nll"] = writer(texts, latents[: len(batch)], [""] * len(batch)).mean()
            terms["loss"] = terms["loss"] + recipe.losses.elbo * terms["nll"]
            # Batches differ in length, so this is the figure to watch.
            tokens = fmean(len(ids) + 1 for ids in writer.token_ids(texts))
            terms["nll_per_token"] = terms["nll"] / tokens
        return terms

    slow = schedule.encoder_learning_rate
    rates = {encoder: slow, heads: slow, writer: schedule.learning_rate}
    optimise(terms_at, rates, schedule.steps, progress, recipe.seed)


def _batches(
    examples: list[Example], size: int, steps: int, seed: int, by_length: bool = True
) -> list[list[Example]]:
    plan = plan_batches([len(example.text) * by_length for example in examples], size, steps, seed)
    return [[examples[index] for index in batch] for batch in plan]
