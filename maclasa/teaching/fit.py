"""Fitting a taught aspect: the nearest label's centre wins, in whitened coordinates."""

from collections.abc import Mapping, Sequence

import torch
from torch import Tensor

from maclasa.checkpoint.networks import Networks
from maclasa.models.taught import TaughtHead
from maclasa.specs import Aspect
from maclasa.types import Teaching

ENERGY_WEIGHT = 6.0
_TYPICAL_MARGIN = 4.0  # The log-odds by which a typical unseen example's label leads, at most.


def teach(
    networks: Networks, name: str, examples: Mapping[str, Sequence[str]]
) -> tuple[Networks, Teaching]:
    """Networks that also have the aspect, and how well it tells its examples apart."""
    space, sizes = networks.whitening, [len(texts) for texts in examples.values()]
    with torch.inference_mode(False), torch.no_grad():  # The ODE differentiates through the head.
        latents = networks.encoder.posteriors([t for ts in examples.values() for t in ts]).mean
        groups = space.whiten(latents).split(sizes)
        margins = _held_out_margins(groups)
        # A text of no label has a margin near 0, so this scale leaves it "unclear".
        scale = _TYPICAL_MARGIN / torch.cat(margins).median().clamp(min=_TYPICAL_MARGIN)
        centres = torch.stack([group.mean(0) for group in groups])
        weight = scale * torch.linalg.solve_triangular(
            space.scale, centres, upper=False, left=False
        )
        bias = -scale * torch.stack([_squared_length(group) for group in groups]) / 2
        offsets = list((latents - space.mean).split(sizes))
        head = TaughtHead(weight, bias - weight @ space.mean, offsets)
    aspect = Aspect(labels=tuple(examples), energy_weight=ENERGY_WEIGHT)
    right = {label: int((m > 0).sum()) for label, m in zip(examples, margins, strict=True)}
    report = Teaching(name, dict(zip(examples, sizes, strict=True)), right)
    return networks.with_aspect(name, aspect, head), report


def _held_out_margins(groups: Sequence[Tensor]) -> list[Tensor]:
    """By how much each example's own label leads, in a fit that leaves that example out."""
    centres = torch.stack([group.mean(0) for group in groups])
    lengths = torch.stack([_squared_length(group) for group in groups])
    margins = []
    for label, group in enumerate(groups):
        logits = group @ centres.T - lengths / 2
        logits[:, label] = -torch.inf
        others, left = group.sum(0) - group, len(group) - 1
        squares = group.square().sum(1)
        own_length = (others.square().sum(1) - squares.sum() + squares) / (left * (left - 1))
        margins.append((group * others).sum(1) / left - own_length / 2 - logits.amax(1))
    return margins


def _squared_length(group: Tensor) -> Tensor:
    """Of the group's true centre. The plain mean's would penalise labels with few examples."""
    return (group.sum(0).square().sum() - group.square().sum()) / (len(group) * (len(group) - 1))
