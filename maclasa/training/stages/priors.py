"""Fit the priors to the latents of the writer's texts."""

import warnings
from pathlib import Path

import torch
from sklearn.exceptions import ConvergenceWarning
from sklearn.mixture import GaussianMixture
from torch import Tensor, nn
from torch.nn.functional import softplus

from maclasa.models.priors import Priors
from maclasa.training.latents import Encoded
from maclasa.training.loop import optimise
from maclasa.training.recipe import Recipe

_DRAWS_PER_COMPONENT = 1200
_CRITIC_WIDTH = 256


def fit_priors(
    recipe: Recipe,
    priors: Priors,
    data: Encoded,
    weights: Tensor,
    earlier: Priors | None,
    progress: Path,
) -> None:
    """`weights` says how often each text is drawn. `earlier` priors supply half of the draws."""
    draws = _DRAWS_PER_COMPONENT * recipe.architecture.mixture_components
    latents = data.sample(torch.multinomial(weights, draws, replacement=True))
    if earlier is not None:
        latents[: draws // 2] = earlier.mixture(draws // 2, torch.default_generator)
    _train_gan(recipe, priors.gan_generator, latents, progress)
    _fit_mixture(priors, latents, recipe.seed)


def _fit_mixture(priors: Priors, latents: Tensor, seed: int) -> None:
    mixture = GaussianMixture(len(priors.shares), max_iter=25, reg_covar=1e-3, random_state=seed)
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        mixture.fit(latents.numpy())
    priors.shares = torch.tensor(mixture.weights_).float()
    priors.means = torch.tensor(mixture.means_).float()
    priors.scales = torch.linalg.cholesky(torch.tensor(mixture.covariances_)).float()


def _train_gan(recipe: Recipe, generator: nn.Linear, latents: Tensor, progress: Path) -> None:
    schedule = recipe.stages.gan
    size = latents.shape[1]
    critic = nn.Sequential(nn.Linear(size, _CRITIC_WIDTH), nn.SiLU(), nn.Linear(_CRITIC_WIDTH, 1))
    with torch.no_grad():
        generator.weight.copy_(latents.std(0).diag())
        generator.bias.copy_(latents.mean(0))

    def objective(_step: int) -> dict[str, Tensor]:
        real = latents[torch.randint(len(latents), (schedule.batch_size,))]
        fake = generator(torch.randn_like(real))
        critic_loss = softplus(-critic(real)).mean() + softplus(critic(fake.detach())).mean()
        # Each side's loss reaches only its own weights, so one step updates both.
        frozen = {name: weight.detach() for name, weight in critic.named_parameters()}
        generator_loss = softplus(-torch.func.functional_call(critic, frozen, fake)).mean()
        return {"loss": critic_loss + generator_loss, "critic": critic_loss}

    rates: dict[nn.Module, float] = {
        generator: schedule.learning_rate / 4,
        critic: schedule.learning_rate,
    }
    optimise(objective, rates, schedule.steps, progress, recipe.seed)
