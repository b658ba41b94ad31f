"""Teach the writer to prefer its sensible drafts, which also improves how `verify` ranks them."""

from collections.abc import Sequence
from functools import cache
from pathlib import Path

import torch
from torch import Tensor
from torch.nn.functional import softplus

from maclasa.models.weights import Weights
from maclasa.models.writer import Writer
from maclasa.sampling.steering import Steering
from maclasa.training.cluster import mixed_precision
from maclasa.training.loop import optimise, plan_batches
from maclasa.training.preferences import BEST_MARK, GOOD_MARK, Preference
from maclasa.training.recipe import PreferenceTraining
from maclasa.training.stages.writer import Reconstruction

_LATENTS_PER_REQUEST = 256
_SHARPNESS = 4.0  # Log-odds of a preference for each nat per token between two drafts.
_RANKING_WEIGHT = 1.5
_REHEARSAL_WEIGHT = 0.3


def relax_adapters(weights: Weights, share: float) -> Weights:
    """Move the writer part of the way back to its backbone.

    Long training overfits the corpora's manner and costs the backbone's fluency and common sense.
    The latent's projection stays whole.
    """
    return {name: each * share if "lora_B" in name else each for name, each in weights.items()}


def blend(before: Weights, after: Weights, share: float) -> Weights:
    """The stage gains sense, but loses variety and obedience. A blend keeps most of all three."""
    return {name: before[name].float().lerp(after[name].float(), share).half() for name in after}


@torch.no_grad()
def steered_latents(
    steering: Steering, preferences: Sequence[Preference], encoded: Tensor, seed: int
) -> Tensor:
    """For each preference, of latents drawn as in generation, the closest to its drafts.

    `encoded` has a row for each draft of each preference, in order.
    """
    generator = torch.Generator().manual_seed(seed)

    @cache
    def drawn(*attributes: tuple[str, str]) -> Tensor:
        return steering.draw(
            dict(attributes), _LATENTS_PER_REQUEST, generator, "ode", "conditional"
        )

    chosen = []
    groups = encoded.split([len(each.marks) for each in preferences])
    for preference, drafts in zip(preferences, groups, strict=True):
        latents = drawn(*sorted(preference.attributes.items()))
        chosen.append(latents[torch.cosine_similarity(latents, drafts.mean(0)).argmax()])
    return torch.stack(chosen)


def ranking_loss(surprises: Tensor, marks: Tensor, groups: Tensor) -> Tensor:
    """Bradley-Terry on nats per token, over each group's pairs, weighted by their gap in marks."""
    gaps = (marks[:, None] - marks).clamp(min=0) * (groups[:, None] == groups)
    losses = softplus(_SHARPNESS * (surprises[:, None] - surprises))
    return (gaps * losses).sum() / gaps.sum().clamp(min=1)


def train_preferences(
    schedule: PreferenceTraining,
    writer: Writer,
    preferences: Sequence[Preference],
    latents: Tensor,
    rehearsal: Reconstruction,
    progress: Path,
    seed: int,
) -> None:
    """Imitate model answers and good drafts, rank all drafts, and rehearse the corpora."""
    lengths = [max(map(len, (each.text, *each.marks))) for each in preferences]
    batches = plan_batches(lengths, schedule.batch_size, schedule.steps, seed)
    lengths = [len(example.text) for example in rehearsal.data.examples]
    rehearsed = plan_batches(lengths, schedule.rehearsed, schedule.steps, seed + 3)

    def surprise(texts: Sequence[str], prompts: Sequence[str], latents: Tensor) -> Tensor:
        """Nats per token after the prompt, as `verify` measures fluency."""
        pairs = zip(writer.token_ids(texts), writer.token_ids(prompts), strict=True)
        tokens = [max(1, len(text) - len(prompt) + 1) for text, prompt in pairs]
        with mixed_precision(writer.device):
            nats = writer(texts, latents.to(writer.device), prompts)
        return nats / nats.new_tensor(tokens)

    def objective(step: int) -> dict[str, Tensor]:
        # A model answer is not the writer's own, so it joins no group that is ranked.
        rows = [(i, -1, preferences[i].text, BEST_MARK) for i in batches[step]]
        rows += [(i, i, *draft) for i in batches[step] for draft in preferences[i].marks.items()]
        owners, groups, texts, marks = map(list, zip(*rows, strict=True))
        prompts = [preferences[owner].prompt for owner in owners]
        surprises = surprise(texts, prompts, latents[owners])
        given = surprises.new_tensor(marks)
        weights = (given - GOOD_MARK + 1).clamp(min=0)
        terms = {
            "imitation": (weights * surprises).sum() / weights.sum(),
            "ranking": ranking_loss(surprises, given, surprises.new_tensor(groups)),
            "rehearsal": surprise(*rehearsal.batch(rehearsed[step])).mean(),
        }
        loss = terms["imitation"] + _RANKING_WEIGHT * terms["ranking"]
        return {"loss": loss + _REHEARSAL_WEIGHT * terms["rehearsal"], **terms}

    optimise(objective, {writer: schedule.learning_rate}, schedule.steps, progress, seed)
