"""`model.atlas`: the front door to the checkpoint's map."""

from collections.abc import Iterable, Mapping
from typing import Protocol

import torch
from torch import Tensor

from maclasa import options
from maclasa.atlas import colouring, tracing
from maclasa.atlas.layout import Layout
from maclasa.checkpoint.networks import Networks
from maclasa.errors import InputError
from maclasa.models.devices import seeded
from maclasa.types import AxisView, Map, Point, Trace

_FARTHEST = 1e6


class Codec(Protocol):
    def encode(self, texts: Iterable[str]) -> Tensor: ...
    def decode(self, latents: Tensor, *, seed: int) -> list[str]: ...
    def latents_between(self, a: str, b: str, steps: int) -> Tensor: ...


class Atlas:
    """A fixed layout of the model's own texts, on a plane that runs from -1 to 1."""

    def __init__(self, layout: Layout, networks: Networks, codec: Codec) -> None:
        self._layout, self._networks, self._codec = layout, networks, codec

    def map(self) -> Map:
        return colouring.colour(self._networks, self._layout)

    def place(self, texts: str | Iterable[str]) -> list[Point]:
        """Where texts land, approximately. No other point moves."""
        listed = options.texts(texts)
        return _points(listed, self._layout.place(self._codec.encode(listed)))

    def track(self, texts: Iterable[str]) -> list[Point]:
        """Places for a gradual series, such as a ladder. They may lie between clusters."""
        listed = options.texts(texts)
        return _points(listed, self._layout.place_along(self._codec.encode(listed)))

    def neighbours(self, text: str, count: int = 5) -> list[Point]:
        """The points nearest to a text in the latent space, nearest first."""
        layout = self._layout
        _, rows = layout.nearest(self._codec.encode([text]), options.count(count))
        return [Point(layout.texts[row], *layout.places[row].tolist()) for row in rows[0].tolist()]

    def decode_at(self, x: object, y: object) -> Point:
        """A text written from any spot on the plane."""
        x, y = (options.number(value, "A coordinate", _FARTHEST, -_FARTHEST) for value in (x, y))
        (text,) = self._codec.decode(self._layout.latent_at(torch.tensor([x, y])), seed=0)
        return Point(text, x, y)

    def interpolate(self, a: str, b: str, steps: int = 8) -> list[Point]:
        """The texts of `MacLaSa.interpolate`, with their places."""
        latents = self._codec.latents_between(a, b, steps)
        return _points(self._codec.decode(latents, seed=0), self._layout.place_along(latents))

    def trace(self, attributes: Mapping[str, str], seed: int | None = None) -> list[Trace]:
        """The ways of the ODE, Langevin and random samplers, from one distant start."""
        wanted = options.attributes(attributes, self._networks.labels)
        if not wanted:
            raise InputError("Choose at least one attribute for the samplers to seek.")
        generator = seeded(self._networks.device, seed)
        return tracing.trace(self._networks, self._layout, wanted, generator)

    def axis_views(self) -> tuple[AxisView, AxisView]:
        """How sentiment lies over the dimensions, before the flow and after it."""
        return colouring.axis_views(self._networks, self._layout)


def _points(texts: list[str], places: Tensor) -> list[Point]:
    return [Point(text, x, y) for text, (x, y) in zip(texts, places.tolist(), strict=True)]
