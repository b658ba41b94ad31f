"""A taught aspect's classifier, and the place where its labels' texts lie."""

from dataclasses import dataclass

import torch
from torch import Tensor

# A start keeps this much of one example's own offset, and of a draw from the prior.
EXAMPLE_SHARE = 0.3
PRIOR_SHARE = 0.35


@dataclass(frozen=True)
class TaughtHead:
    weight: Tensor  # (labels, latent size)
    bias: Tensor
    offsets: list[Tensor]  # For each label, its examples' latents less the prior's mean.

    def __call__(self, latents: Tensor) -> Tensor:
        return latents @ self.weight.T + self.bias

    def draw_offsets(self, label: int, n: int, generator: torch.Generator) -> Tensor:
        """Between the label's centre and its examples, so that texts vary and copy none."""
        offsets = self.offsets[label]
        rows = torch.randint(len(offsets), (n,), generator=generator, device=offsets.device)
        return offsets.mean(0).lerp(offsets[rows], EXAMPLE_SHARE)
