"""The energy that is low where a latent has the chosen attributes."""

from collections.abc import Callable, Mapping

import torch
from torch import Tensor

from maclasa.models.classifiers import Classifiers

# (rows, latent size) -> (rows,)
Energy = Callable[[Tensor], Tensor]


def attribute_energy(
    classifiers: Classifiers,
    attributes: Mapping[str, str],
    weights: Mapping[str, float] | None = None,
) -> Energy:
    """E(a | z) = -sum_n weight_n log p(a_n | z), equations 6 and 7 of Ding et al. (2023).

    An aspect that `weights` leaves out has its own.
    """
    scales = {a: classifiers.aspects[a].energy_weight for a in attributes} | dict(weights or {})

    def energy(latents: Tensor) -> Tensor:
        total = 0 * latents.sum(-1)  # Keeps a gradient, of zero, when no attribute is chosen.
        for aspect, label in attributes.items():
            total = total - scales[aspect] * classifiers.log_probability(latents, aspect, label)
        return total

    return energy


def gradient(energy: Energy, latents: Tensor) -> Tensor:
    """Each row's dE/dz, even where the caller has switched gradients off."""
    with torch.inference_mode(False), torch.enable_grad():
        leaf = latents.detach().clone().requires_grad_()
        return torch.autograd.grad(energy(leaf).sum(), leaf)[0]
