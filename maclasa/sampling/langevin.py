"""The sampler that the paper compares its ODE with."""

from collections import deque
from collections.abc import Iterator

import torch
from torch import Tensor

from maclasa.sampling.energy import Energy, gradient

_STEP_SIZE = 0.01


def run_langevin(
    energy: Energy, start: Tensor, generator: torch.Generator, step_size: float = _STEP_SIZE
) -> Tensor:
    return deque(langevin_path(energy, start, generator, step_size=step_size), maxlen=1)[0]


def langevin_path(
    energy: Energy,
    start: Tensor,
    generator: torch.Generator,
    steps: int = 200,
    step_size: float = _STEP_SIZE,
) -> Iterator[Tensor]:
    """Noisy descent whose stationary density is N(z; 0, I) exp(-E(z))."""
    yield (latents := start)
    for _ in range(steps):
        noise = torch.randn(latents.shape, generator=generator, device=latents.device)
        force = latents + gradient(energy, latents)
        latents = latents - step_size / 2 * force + step_size**0.5 * noise
        yield latents
