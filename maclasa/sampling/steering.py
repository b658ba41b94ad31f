"""From requested attributes to latents that have them."""

from collections.abc import Mapping
from dataclasses import dataclass

import torch
from torch import Tensor

from maclasa.models.classifiers import Classifiers
from maclasa.models.priors import Priors
from maclasa.models.taught import PRIOR_SHARE
from maclasa.sampling.energy import attribute_energy
from maclasa.sampling.langevin import run_langevin
from maclasa.sampling.ode import solve_ode
from maclasa.sampling.resampling import draw_conditioned
from maclasa.sampling.whitening import Whitening

_FEWEST_PROPOSALS = 2048
_PROPOSALS_PER_DRAW = 64


@dataclass(frozen=True)
class Steering:
    classifiers: Classifiers
    priors: Priors
    space: Whitening

    def draw(
        self,
        attributes: Mapping[str, str],
        n: int,
        generator: torch.Generator,
        sampler: str,
        prior: str,
        weights: Mapping[str, float] | None = None,
        spread: float = 1.0,
    ) -> Tensor:
        """`spread` narrows the conditional prior."""
        if prior == "conditional":
            start = self._conditioned(attributes, n, generator, spread)
        else:
            start = getattr(self.priors, prior)(n, generator)
        if sampler == "random" or not attributes:
            return start
        energy = self.space.energy(attribute_energy(self.classifiers, attributes, weights))
        white = self.space.whiten(start)
        if sampler == "langevin":
            return self.space.restore(run_langevin(energy, white, generator))
        return self.space.restore(solve_ode(energy, white))

    def _conditioned(
        self, attributes: Mapping[str, str], n: int, generator: torch.Generator, spread: float
    ) -> Tensor:
        count = max(_FEWEST_PROPOSALS, _PROPOSALS_PER_DRAW * n)
        proposals, log_weights = self.priors.weighted_draws(count, generator)
        # The prior may have little near a taught label, so the draws move to its examples.
        offsets = [
            head.draw_offsets(
                self.classifiers.index(name, attributes[name]), len(proposals), generator
            )
            for name, head in self.classifiers.taught.items()
            if name in attributes
        ]
        if offsets:
            proposals = self.space.mean.lerp(proposals, PRIOR_SHARE)
            proposals += sum(offsets) / len(offsets) ** 0.5
        likelihood = attribute_energy(self.classifiers, attributes, dict.fromkeys(attributes, 1.0))
        return draw_conditioned(proposals, log_weights, likelihood, n, generator, spread)
