"""Attribute classifiers on frozen latents."""

import copy
from collections.abc import Mapping
from typing import Self

from torch import Tensor, nn

from maclasa.models.taught import TaughtHead
from maclasa.specs import Architecture, Aspect


class Classifiers(nn.Module):
    """One small network for each aspect. Smooth activations keep the ODE's field smooth."""

    def __init__(self, architecture: Architecture, aspects: Mapping[str, Aspect]) -> None:
        super().__init__()
        self.aspects = dict(aspects)
        self.taught: dict[str, TaughtHead] = {}
        size, width = architecture.latent_size, architecture.classifier_width
        for name, aspect in aspects.items():
            layers = nn.Linear(size, width), nn.SiLU(), nn.Linear(width, len(aspect.labels))
            self.add_module(f"aspect_{name}", nn.Sequential(*layers))

    def forward(self, latents: Tensor, aspect: str) -> Tensor:
        """Log-probabilities of the aspect's labels, in the last dimension."""
        head = self.taught.get(aspect) or self.get_submodule(f"aspect_{aspect}")
        return head(latents).log_softmax(-1)

    def log_probability(self, latents: Tensor, aspect: str, label: str) -> Tensor:
        return self(latents, aspect)[..., self.index(aspect, label)]

    def index(self, aspect: str, label: str) -> int:
        return self.aspects[aspect].labels.index(label)

    def with_taught(self, name: str, aspect: Aspect, head: TaughtHead) -> Self:
        """A copy that shares the trained networks."""
        extended = copy.copy(self)
        extended.aspects, extended.taught = (
            self.aspects | {name: aspect},
            self.taught | {name: head},
        )
        return extended
