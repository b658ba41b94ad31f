"""DE-VAE's second phase: fit the flow to frozen latents (Samanta et al., 2020, equation 14)."""

from dataclasses import dataclass
from pathlib import Path

import torch
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits, normalize

from maclasa.models.encoder import Posterior
from maclasa.models.flow import Axis, Flow
from maclasa.training.loop import optimise
from maclasa.training.recipe import FlowSchedule

_AXIS_PER_GRADE = 1.6  # Gives grades from -1 to 1 about the prior's variance.
_LOGITS_PER_GRADE = 5.0
_OUTLIER_SHARE = 0.01  # At each end of the axis.


@dataclass(frozen=True)
class FlowData:
    posterior: Posterior
    grades: Tensor  # From -1 to 1.
    exact: Tensor  # False where a label says only which side a text is on.
    corpora: Tensor  # Each row's corpus, as a number.


def train_flow(
    schedule: FlowSchedule, flow: Flow, data: FlowData, progress: Path, seed: int
) -> None:
    _start_linear(flow, data)
    means, log_variances = data.posterior
    members = {int(c): (data.corpora == c).nonzero()[:, 0] for c in data.corpora.unique()}

    def objective(_step: int) -> dict[str, Tensor]:
        # Generation moves draws from the posteriors.
        rows = torch.randint(len(means), (schedule.batch_size,))
        drawn, log_det = flow(Posterior(means[rows], log_variances[rows]).sample())
        prior = (drawn.square().sum(1) / 2 - log_det).mean()
        # Rewriting measures their means. In a mixed batch, corpora's leaks would cancel out.
        corpus = members[int(data.corpora[rows[0]])]
        alike = corpus[torch.randint(len(corpus), (schedule.batch_size,))]
        measured = flow.features(means[alike])
        sentiment = (sentiment_loss(drawn, data, rows) + sentiment_loss(measured, data, alike)) / 2
        leak = _leak(measured)
        loss = prior + schedule.sentiment_weight * sentiment + schedule.leak_weight * leak
        return {"loss": loss, "prior": prior, "sentiment": sentiment, "leak": leak}

    optimise(objective, {flow: schedule.learning_rate}, schedule.steps, progress, seed)
    fit_range(flow, means)


@torch.no_grad()
def fit_range(axis: Axis, latents: Tensor) -> None:
    shares = torch.tensor([_OUTLIER_SHARE, 1 - _OUTLIER_SHARE])
    axis.axis_range = axis.features(latents)[:, -1].quantile(shares)


@torch.no_grad()
def _start_linear(flow: Flow, data: FlowData) -> None:
    """Begin as the best linear flow: whiten, then turn the sentiment direction to the last axis."""
    latents = data.posterior.sample()
    flow.centre = latents.mean(0)
    whitening = torch.linalg.cholesky(latents.T.cov()).inverse().T
    direction = normalize(data.grades @ (latents - flow.centre) @ whitening, dim=0)
    identity = torch.eye(len(direction))
    mirror = normalize(direction - identity[-1], dim=0)
    flow.basis = whitening @ (identity - 2 * mirror.outer(mirror))
    for coupling in flow.couplings.transforms:
        for parameter in coupling.hyper[-1].parameters():
            parameter.zero_()


def sentiment_loss(features: Tensor, data: FlowData, rows: Tensor) -> Tensor:
    """Regression on graded rows; the paper's classification on those that have only a side."""
    predicted, grades = features[:, -1] / _AXIS_PER_GRADE, data.grades[rows]
    side = binary_cross_entropy_with_logits(
        _LOGITS_PER_GRADE * predicted, (grades > 0).float(), reduction="none"
    )
    return torch.where(
        data.exact[rows], (predicted - grades).square(), side / _LOGITS_PER_GRADE
    ).mean()


def _leak(features: Tensor) -> Tensor:
    """The other features' summed squared correlations with the axis."""
    return torch.corrcoef(features.T)[-1, :-1].square().sum()
