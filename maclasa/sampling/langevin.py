"""The sampler that the paper compares its ODE with."""

import torch
from torch import Tensor

from maclasa.sampling.energy import Energy, gradient


def run_langevin(
    energy: Energy,
    start: Tensor,
    generator: torch.Generator,
    steps: int = 200,
    step_size: float = 0.01,
) -> Tensor:
    """Noisy descent whose stationary density is N(z; 0, I) exp(-E(z))."""
    latents = start
    for _ in range(steps):
        noise = torch.randn(latents.shape, generator=generator, device=latents.device)
        force = latents + gradient(energy, latents)
        latents = latents - step_size / 2 * force + step_size**0.5 * noise
    return latents
