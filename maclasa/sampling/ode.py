"""MacLaSa's sampler."""

import torch
from torch import Tensor
from torchdiffeq import odeint

from maclasa.sampling.energy import Energy, gradient

BETA_MIN = 0.1
BETA_MAX = 20.0


def solve_ode(energy: Energy, start: Tensor, tolerance: float = 1e-3) -> Tensor:
    return ode_path(energy, start, torch.tensor([0.0, 1.0]), tolerance)[-1]


@torch.no_grad()
def ode_path(energy: Energy, start: Tensor, moments: Tensor, tolerance: float = 1e-3) -> Tensor:
    """Integrate dz/dt = beta(t)/2 * dE/dz from t = 1 to t = 0 (Ding et al., 2023, equation 10).

    beta is linear in t. Time runs backward, so the energy falls. `start` is (rows, latent size).
    The result has the latents at each of `moments`: rising shares of the time, the first 0.
    """

    def drift(time: Tensor, latents: Tensor) -> Tensor:
        beta = BETA_MIN + (BETA_MAX - BETA_MIN) * time
        return beta / 2 * gradient(energy, latents)

    times = (1 - moments).to(start.device)
    return odeint(drift, start, times, method="dopri5", rtol=tolerance, atol=tolerance)
