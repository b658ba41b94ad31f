"""Each sampler's way from one draw of the prior towards the chosen attributes."""

from collections.abc import Mapping

import torch

from maclasa import generation
from maclasa.atlas.layout import Layout
from maclasa.checkpoint.networks import Networks
from maclasa.sampling.energy import attribute_energy
from maclasa.sampling.langevin import langevin_path
from maclasa.sampling.ode import ode_path
from maclasa.types import Point, Trace

# Most of the way is covered early, so the moments crowd there.
_MOMENTS = torch.linspace(0, 1, 25) ** 3
_DRAWS = 3  # The start is the farthest from the goal, since one already there shows nothing.
_STOPS = (0, 4, 8, 24)  # The moments that are decoded.


@torch.no_grad()
def trace(
    networks: Networks, layout: Layout, attributes: Mapping[str, str], generator: torch.Generator
) -> list[Trace]:
    space = networks.whitening
    energy = space.energy(attribute_energy(networks.classifiers, attributes))
    draws = networks.priors.mixture(_DRAWS, generator)
    start = draws[energy(space.whiten(draws)).argmax(0, keepdim=True)]
    wandering = torch.cat(list(langevin_path(energy, space.whiten(start), generator)))
    paths = {
        "ode": space.restore(ode_path(energy, space.whiten(start), _MOMENTS)[:, 0]),
        "langevin": space.restore(wandering[(_MOMENTS * (len(wandering) - 1)).round().long()]),
        "random": start.expand(len(_MOMENTS), -1),
    }
    # The start is decoded once, for all three.
    later = [paths[sampler][list(_STOPS[1:])] for sampler in ("ode", "langevin")]
    first, *rest = generation.decode(networks, torch.cat([start, *later]), 0.0, generator)
    half = len(rest) // 2
    texts = {"ode": [first, *rest[:half]], "langevin": [first, *rest[half:]], "random": [first]}

    traces = []
    for sampler, latents in paths.items():
        places = [(x, y) for x, y in layout.place_along(latents.cpu()).tolist()]
        stops = [Point(text, *places[i]) for text, i in zip(texts[sampler], _STOPS, strict=False)]
        probabilities = {
            aspect: networks.classifiers.log_probability(latents, aspect, label).exp().tolist()
            for aspect, label in attributes.items()
        }
        traces.append(Trace(sampler, places, probabilities, stops))
    return traces
