"""The terms of the VAE's objective (Ding et al., 2023, section 3.2)."""

from collections.abc import Mapping
from itertools import combinations

import torch
from torch import Tensor

from maclasa.models.encoder import Posterior


def kl_weight(step: int, steps: int, cycles: int) -> float:
    """Within each cycle: 0 for half, rising for a quarter, 1 for a quarter."""
    phase = (step * cycles / steps) % 1
    return min(1.0, max(0.0, 4 * (phase - 0.5)))


def thresholded_kl(posterior: Posterior, threshold: float) -> Tensor:
    """KL(q || N(0, I)) per text, where each dimension may use `threshold` nats for free."""
    mean, log_variance = posterior
    per_dimension = (mean**2 + log_variance.exp() - 1 - log_variance).mean(0) / 2
    return per_dimension.clamp(min=threshold).sum()


def classification_loss(logits: Mapping[str, Tensor], targets: Mapping[str, Tensor]) -> Tensor:
    """Cross-entropy summed over aspects, per text. All-zero targets mark unlabelled rows."""
    losses = [-(targets[name] * logits[name].log_softmax(-1)).sum(-1).mean() for name in targets]
    return torch.stack(losses).sum()


def discrepancy_loss(latents: Tensor, targets: Mapping[str, Tensor]) -> Tensor:
    """The summed distances between the centres of each two aspects' texts in the batch."""
    members = [target.any(-1) for target in targets.values()]
    centres = [latents[member].mean(0) for member in members if member.any()]
    return sum(((a - b).norm() for a, b in combinations(centres, 2)), latents.new_zeros(()))
