"""DE-VAE's table 1: whether a text has the sentiment that an end of the axis asks for."""

from collections.abc import Sequence
from dataclasses import dataclass

import torch
from torch import Tensor

from maclasa.evaluation import judges
from maclasa.evaluation.figures import Cells, Share
from maclasa.evaluation.sliders import Slider, rewrite_all, write_at
from maclasa.evaluation.transfer import Case, bleu
from maclasa.options import LEVELS, SENTIMENTS

_ENDS = dict(zip(SENTIMENTS, (1, LEVELS), strict=True))
_OPPOSITE = dict(zip(SENTIMENTS, reversed(SENTIMENTS), strict=True))


@dataclass(frozen=True)
class Attempt:
    start: str  # "prior", "domain" or "transfer".
    sentiment: str  # As asked.
    text: str


@dataclass(frozen=True)
class ControlReport:
    texts: int  # For each measure.
    from_prior: Share
    from_domain: Share
    distinct: float  # The percentage of the new texts that differ. A collapsed model has few.
    transfer: Share
    self_bleu: float

    def cells(self) -> Cells:
        return {
            "Texts": f"{self.texts}",
            "Generation from the prior": f"{self.from_prior}",
            "Generation in the domain": f"{self.from_domain}",
            "Distinct": f"{self.distinct:.0f}%",
            "Transfer": f"{self.transfer}",
            "Self-BLEU": f"{self.self_bleu:.1f}",
        }


def attempt_control(model: Slider, cases: Sequence[Case], seed: int) -> list[Attempt]:
    """For each case: two new texts, of each sentiment in turn, and its own text reversed."""
    generator = torch.Generator().manual_seed(seed)
    features = model.features([case.text for case in cases])
    starts = {
        "prior": torch.randn(features.shape, generator=generator),
        "domain": _draws_like(features, generator),
    }
    attempts = [
        Attempt(start, sentiment, text)
        for start, drawn in starts.items()
        for turn, (sentiment, level) in enumerate(_ENDS.items())
        for text in write_at(model, drawn[turn::2], level, seed)
    ]
    asked = [_OPPOSITE[case.sentiment] for case in cases]
    rewrites = rewrite_all(model, [c.text for c in cases], [_ENDS[s] for s in asked], seed)
    return attempts + [Attempt("transfer", *each) for each in zip(asked, rewrites, strict=True)]


def score_control(
    cases: Sequence[Case], attempts: Sequence[Attempt], device: torch.device
) -> ControlReport:
    judged = list(zip(attempts, judges.sentiments([a.text for a in attempts], device), strict=True))
    shares = (
        Share.of(attempt.sentiment == got for attempt, got in judged if attempt.start == start)
        for start in ("prior", "domain", "transfer")
    )
    rewrites = [attempt.text for attempt in attempts if attempt.start == "transfer"]
    from_prior, from_domain, transfer = shares
    self_bleu = bleu(rewrites, [case.text for case in cases])
    new = [attempt.text for attempt in attempts if attempt.start != "transfer"]
    distinct = 100 * len(set(new)) / len(new)
    return ControlReport(len(cases), from_prior, from_domain, distinct, transfer, self_bleu)


def _draws_like(rows: Tensor, generator: torch.Generator) -> Tensor:
    """As many draws from the Gaussian with the rows' mean and covariance, which may be singular."""
    mean = rows.mean(0)
    _, sizes, directions = torch.linalg.svd(rows - mean, full_matrices=False)
    noise = torch.randn(len(rows), len(sizes), generator=generator)
    return mean + (noise * sizes / len(rows) ** 0.5) @ directions
