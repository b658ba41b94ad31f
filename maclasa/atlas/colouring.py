"""What a map's points can be coloured by."""

import torch
from torch import Tensor

from maclasa.atlas.layout import Layout
from maclasa.checkpoint.networks import Networks
from maclasa.options import SENTIMENT
from maclasa.types import AxisView, Map

_CLEAR_MARGIN = 0.2  # A label is shown if it leads the next one by this much probability.


@torch.no_grad()
def colour(networks: Networks, layout: Layout) -> Map:
    latents = layout.latents.to(networks.device)
    labels: dict[str, list[str | None]] = {}
    for name, aspect in networks.aspects.items():
        shares, indices = networks.classifiers(latents, name).exp().topk(2)
        clear = (shares[:, 0] - shares[:, 1] >= _CLEAR_MARGIN).tolist()
        best = indices[:, 0].tolist()
        labels[name] = [aspect.labels[i] if c else None for i, c in zip(best, clear, strict=True)]
    levels = _rounded(networks.flow.levels(latents), 1) if networks.has_slider else None
    x, y = (_rounded(column, 4) for column in layout.places.T)
    return Map(list(layout.texts), x, y, labels, levels)


@torch.no_grad()
def axis_views(networks: Networks, layout: Layout) -> tuple[AxisView, AxisView]:
    latents = layout.latents.to(networks.device)
    levels = networks.flow.levels(latents)  # Refuses a checkpoint without a slider.
    positive = networks.classifiers(latents, SENTIMENT)[:, -1].exp()
    if torch.corrcoef(torch.stack([positive, levels]))[0, 1] < 0:
        positive = 1 - positive  # A user's own labels may come in any order.

    def view(values: Tensor) -> AxisView:
        correlations = torch.corrcoef(torch.cat([values.T, positive[None]]))[-1, :-1].abs()
        first, second = correlations.topk(2).indices.tolist()
        x, y = _rounded(values[:, first], 2), _rounded(values[:, second], 2)
        return AxisView((first, second), x, y, _rounded(positive, 2), _rounded(correlations, 3))

    return view(latents), view(networks.flow.features(latents))


def _rounded(values: Tensor, digits: int) -> list[float]:
    return [round(value, digits) for value in values.tolist()]
