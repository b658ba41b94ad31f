"""The frozen encoder's latents, computed once for each corpus."""

from functools import cached_property

import torch

from maclasa.models.devices import fast_dtype
from maclasa.models.encoder import Encoder
from maclasa.models.weights import Weights, fingerprint, import_weights
from maclasa.specs import Architecture
from maclasa.training.corpora import digest
from maclasa.training.examples import Example
from maclasa.training.latents import Encoded, encode
from maclasa.training.workspace import Result, Workspace


class LatentCache:
    def __init__(
        self, shape: Architecture, weights: Weights, workspace: Workspace, device: torch.device
    ) -> None:
        self._shape, self._weights, self._workspace = shape, weights, workspace
        self._device = device
        self._key = fingerprint(weights)

    def __call__(self, name: str, examples: list[Example]) -> Result[Encoded]:
        return self._workspace.stage(
            f"latents-{name}",
            [self._key, digest(examples)],
            lambda _: encode(self._encoder, examples),
        )

    @cached_property
    def _encoder(self) -> Encoder:
        encoder = Encoder(self._shape.encoder, self._shape.latent_size)
        import_weights(encoder, self._weights).merge_adapters(fast_dtype(self._device))
        return encoder.to(self._device)
