"""Examples with their cached posteriors: what every stage after the freeze trains on."""

from collections.abc import Iterable
from dataclasses import dataclass

import torch
from torch import Tensor

from maclasa.models.encoder import Encoder, Posterior
from maclasa.training.examples import Example


@dataclass(frozen=True)
class Encoded:
    examples: list[Example]
    posterior: Posterior  # On the CPU.

    def sample(self, rows: Tensor) -> Tensor:
        return self._posterior_at(rows).sample()

    def select(self, rows: Tensor) -> "Encoded":
        return Encoded([self.examples[row] for row in rows.tolist()], self._posterior_at(rows))

    def _posterior_at(self, rows: Tensor) -> Posterior:
        return Posterior(self.posterior.mean[rows], self.posterior.log_variance[rows])


def encode(encoder: Encoder, examples: list[Example]) -> Encoded:
    mean, log_variance = encoder.posteriors([example.text for example in examples])
    return Encoded(examples, Posterior(mean.cpu(), log_variance.cpu()))


def concatenate(parts: Iterable[Encoded]) -> Encoded:
    parts = list(parts)
    fields = zip(*(part.posterior for part in parts), strict=True)
    examples = [example for part in parts for example in part.examples]
    return Encoded(examples, Posterior(*(torch.cat(field) for field in fields)))
