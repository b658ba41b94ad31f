"""DE-VAE's flow: an invertible map from latents to features, the last of which is sentiment."""

import torch
import zuko
from torch import Tensor, nn

from maclasa.options import LEVELS, MIDDLE_LEVEL
from maclasa.specs import Slider


def level_of(grades: Tensor) -> Tensor:
    """Grades from -1 to 1 in levels, each of which owns an equal band."""
    return MIDDLE_LEVEL + grades * LEVELS / 2


class Flow(nn.Module):
    """A fixed affine map, then RealNVP (Samanta et al., 2020, section 2.2)."""

    centre: Tensor
    basis: Tensor
    axis_range: Tensor  # The axis's values at the first and the last level.

    def __init__(self, slider: Slider, latent_size: int) -> None:
        super().__init__()
        self.couplings = zuko.flows.RealNVP(
            latent_size,
            transforms=slider.flow_steps,
            hidden_features=(slider.flow_width, slider.flow_width),
            activation=nn.Tanh,
        ).transform
        self.register_buffer("centre", torch.zeros(latent_size))
        self.register_buffer("basis", torch.eye(latent_size))
        self.register_buffer("axis_range", torch.tensor([-1.0, 1.0]))

    def forward(self, latents: Tensor) -> tuple[Tensor, Tensor]:
        """The features, and the log of the Jacobian's absolute determinant."""
        features, log_det = self.couplings().call_and_ladj((latents - self.centre) @ self.basis)
        return features, log_det + self.basis.slogdet().logabsdet

    def inverse(self, features: Tensor) -> Tensor:
        return self.couplings().inv(features) @ self.basis.inverse() + self.centre

    def levels(self, latents: Tensor) -> Tensor:
        """Each latent's place on the axis, in levels; outliers fall a little outside 1 to 20."""
        low, high = self.axis_range
        return 1 + (LEVELS - 1) * (self(latents)[0][:, -1] - low) / (high - low)

    def move(self, latents: Tensor, levels: Tensor) -> Tensor:
        """Each latent with its axis set to a level, and its other features kept."""
        low, high = self.axis_range
        axis = low + (high - low) * (levels - 1) / (LEVELS - 1)
        return self.inverse(torch.cat([self(latents)[0][:, :-1], axis[:, None]], dim=1))
