"""How rewrites read: their sentiment, and whether they are sound English."""

from collections.abc import Sequence
from typing import NamedTuple

import torch

from maclasa.checkpoint.networks import Networks
from maclasa.models.editor import Source
from maclasa.models.flow import level_of

_CRITIC_WEIGHT = 0.65  # The critic tells "good" from "superb" better than the axis does.
_BATCH = {"cpu": 32, "cuda": 512}


class Measure(NamedTuple):
    level: float
    axis: float  # The axis's own reading.
    soundness: float  # The critic's log-probability that the rewrite has no flaw.


@torch.inference_mode()
def measure(
    networks: Networks, sources: Sequence[Source], rewrites: Sequence[tuple[int, str]]
) -> list[Measure]:
    """Each rewrite comes with the index of its source."""
    editor = networks.editor
    order = sorted(range(len(rewrites)), key=lambda row: (rewrites[row][0], len(rewrites[row][1])))
    measures: dict[int, Measure] = {}
    size = _BATCH[networks.device.type]
    for start in range(0, len(order), size):
        rows = order[start : start + size]
        texts = [rewrites[row][1] for row in rows]
        used, owners = torch.tensor([rewrites[row][0] for row in rows]).unique(return_inverse=True)
        reading = editor.read([sources[index] for index in used.tolist()]).select(owners)
        critique = editor.criticise(reading, texts)
        axis = networks.levels(texts)
        levels = axis.lerp(level_of(critique.grades), _CRITIC_WEIGHT)
        soundness = torch.nn.functional.logsigmoid(-critique.flaws)
        table = torch.stack([levels, axis, soundness], dim=1).tolist()
        measures.update(zip(rows, map(Measure._make, table), strict=True))
    return [measures[row] for row in range(len(rewrites))]
