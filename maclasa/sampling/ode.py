"""MacLaSa's sampler."""

import torch
from torch import Tensor
from torchdiffeq import odeint

from maclasa.sampling.energy import Energy, gradient

BETA_MIN = 0.1
BETA_MAX = 20.0


@torch.no_grad()
def solve_ode(energy: Energy, start: Tensor, tolerance: float = 1e-3) -> Tensor:
    """Integrate dz/dt = beta(t)/2 * dE/dz from t = 1 to t = 0 (Ding et al., 2023, equation 10).

    beta is linear in t. Time runs backward, so the energy falls. `start` is (rows, latent size).
    """

    def drift(time: Tensor, latents: Tensor) -> Tensor:
        beta = BETA_MIN + (BETA_MAX - BETA_MIN) * time
        return beta / 2 * gradient(energy, latents)

    times = torch.tensor([1.0, 0.0], device=start.device)
    return odeint(drift, start, times, method="dopri5", rtol=tolerance, atol=tolerance)[-1]
