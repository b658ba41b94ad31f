"""DE-VAE's flow: an invertible map from latents to features, the last of which is sentiment."""

from abc import ABC, abstractmethod
from typing import Self

import torch
import zuko
from torch import Tensor, nn

from maclasa.options import LEVELS, MIDDLE_LEVEL
from maclasa.specs import Slider


def level_of(grades: Tensor) -> Tensor:
    """Grades from -1 to 1 in levels, each of which owns an equal band."""
    return MIDDLE_LEVEL + grades * LEVELS / 2


class Axis(nn.Module, ABC):
    """A map from latents to features and back. The last feature is sentiment."""

    axis_range: Tensor  # The axis's values at the first and the last level.

    def __init__(self) -> None:
        super().__init__()
        self.register_buffer("axis_range", torch.tensor([-1.0, 1.0]))

    @abstractmethod
    def features(self, latents: Tensor) -> Tensor: ...

    @abstractmethod
    def inverse(self, features: Tensor) -> Tensor: ...

    def levels(self, latents: Tensor) -> Tensor:
        """Each latent's place on the axis, in levels; outliers fall a little outside 1 to 20."""
        low, high = self.axis_range
        return 1 + (LEVELS - 1) * (self.features(latents)[:, -1] - low) / (high - low)

    def at_levels(self, features: Tensor, levels: Tensor) -> Tensor:
        """The latents that have these features, apart from the axis, which is set to a level."""
        low, high = self.axis_range
        axis = low + (high - low) * (levels - 1) / (LEVELS - 1)
        return self.inverse(torch.cat([features[:, :-1], axis[:, None]], dim=1))

    def move(self, latents: Tensor, levels: Tensor) -> Tensor:
        return self.at_levels(self.features(latents), levels)


class Flow(Axis):
    """A fixed affine map, then RealNVP (Samanta et al., 2020, section 2.2)."""

    centre: Tensor
    basis: Tensor

    def __init__(self, latent_size: int, steps: int, width: int) -> None:
        super().__init__()
        self.couplings = zuko.flows.RealNVP(
            latent_size, transforms=steps, hidden_features=(width, width), activation=nn.Tanh
        ).transform
        self.register_buffer("centre", torch.zeros(latent_size))
        self.register_buffer("basis", torch.eye(latent_size))

    @classmethod
    def of(cls, slider: Slider, latent_size: int) -> Self:
        return cls(latent_size, slider.flow_steps, slider.flow_width)

    def forward(self, latents: Tensor) -> tuple[Tensor, Tensor]:
        """The features, and the log of the Jacobian's absolute determinant."""
        features, log_det = self.couplings().call_and_ladj((latents - self.centre) @ self.basis)
        return features, log_det + self.basis.slogdet().logabsdet

    def features(self, latents: Tensor) -> Tensor:
        return self.couplings()((latents - self.centre) @ self.basis)

    def inverse(self, features: Tensor) -> Tensor:
        return self.couplings().inv(features) @ self.basis.inverse() + self.centre
