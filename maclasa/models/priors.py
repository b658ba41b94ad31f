"""Distributions from which sampling starts."""

import torch
from torch import Tensor, nn

from maclasa.specs import Architecture


class Priors(nn.Module):
    """The VAE's N(0, I), and two fits to where the training texts really lie."""

    shares: Tensor
    means: Tensor
    scales: Tensor

    def __init__(self, architecture: Architecture) -> None:
        super().__init__()
        self.size = size = architecture.latent_size
        components = architecture.mixture_components
        self.gan_generator = nn.Linear(size, size)
        self.register_buffer("shares", torch.ones(components) / components)
        self.register_buffer("means", torch.zeros(components, size))
        # Cholesky factors of the components' covariances.
        self.register_buffer("scales", torch.eye(size).repeat(components, 1, 1))

    def gaussian(self, n: int, generator: torch.Generator) -> Tensor:
        return torch.randn(n, self.size, generator=generator, device=generator.device)

    def gan(self, n: int, generator: torch.Generator) -> Tensor:
        """The paper's prior: a linear generator, trained adversarially."""
        return self.gan_generator(self.gaussian(n, generator))

    def mixture(self, n: int, generator: torch.Generator) -> Tensor:
        chosen = torch.multinomial(self.shares, n, replacement=True, generator=generator)
        latents = self.gaussian(n, generator)
        for component, (mean, scale) in enumerate(zip(self.means, self.scales, strict=True)):
            rows = chosen == component
            latents[rows] = mean + latents[rows] @ scale.T
        return latents

    def weighted_draws(self, n: int, generator: torch.Generator) -> tuple[Tensor, Tensor]:
        """About n draws, equally many from each component, and their log-weights in the mixture."""
        components, each = len(self.shares), -(-n // len(self.shares))
        noise = self.gaussian(components * each, generator).view(components, each, -1)
        latents = self.means[:, None] + noise @ self.scales.mT
        return latents.flatten(0, 1), self.shares.log().repeat_interleave(each)
