"""A prior conditioned on attributes, for any aspect and with nothing stored for it."""

import torch
from torch import Tensor

from maclasa.sampling.energy import Energy


def draw_conditioned(
    proposals: Tensor,
    log_weights: Tensor,
    energy: Energy,
    n: int,
    generator: torch.Generator,
    spread: float = 1.0,
) -> Tensor:
    """n draws from about prior(z) exp(-E(z)), given weighted draws from the prior.

    A `spread` below 1 pulls them toward that distribution's mean.
    """
    weights = (log_weights - energy(proposals)).softmax(-1)
    drawn = proposals[torch.multinomial(weights, n, replacement=True, generator=generator)]
    return (weights @ proposals).lerp(drawn, spread)
