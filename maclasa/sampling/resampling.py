"""A prior conditioned on attributes, for any aspect and with nothing stored for it."""

from collections.abc import Callable

import torch
from torch import Tensor

from maclasa.sampling.energy import Energy

Prior = Callable[[int, torch.Generator], Tensor]


def draw_conditioned(
    prior: Prior, energy: Energy, n: int, generator: torch.Generator, proposals: int = 96
) -> Tensor:
    """n draws from about prior(z) exp(-E(z)), by importance resampling."""
    latents = prior(n * proposals, generator)
    weights = (-energy(latents)).view(n, proposals).softmax(-1)
    chosen = torch.multinomial(weights, 1, generator=generator)[:, 0]
    return latents.view(n, proposals, -1)[torch.arange(n, device=latents.device), chosen]
