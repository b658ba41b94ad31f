"""Coordinates in which real latents have the standard normal spread that the samplers assume.

Without them a gradient points where a classifier is easiest to fool, off the data.
"""

from dataclasses import dataclass

import torch
from torch import Tensor

from maclasa.models.priors import Priors
from maclasa.sampling.energy import Energy


@dataclass(frozen=True)
class Whitening:
    mean: Tensor
    scale: Tensor  # The Cholesky factor of the covariance.

    @classmethod
    def of(cls, priors: Priors) -> "Whitening":
        """From the mixture's overall mean and covariance."""
        # Energies are differentiated through the result, whatever mode the caller is in.
        with torch.inference_mode(False):
            shares = priors.shares / priors.shares.sum()
            mean = shares @ priors.means
            offsets = priors.means - mean
            moments = priors.scales @ priors.scales.mT + offsets[:, :, None] * offsets[:, None]
            return cls(mean, torch.linalg.cholesky(torch.tensordot(shares, moments, dims=1)))

    def whiten(self, latents: Tensor) -> Tensor:
        return torch.linalg.solve_triangular(self.scale, (latents - self.mean).T, upper=False).T

    def restore(self, white: Tensor) -> Tensor:
        return self.mean + white @ self.scale.T

    def energy(self, energy: Energy) -> Energy:
        """The same energy, as a function of white coordinates."""
        return lambda white: energy(self.restore(white))
