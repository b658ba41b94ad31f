"""A checkpoint's networks, built and ready for inference."""

import copy
import threading
from collections.abc import Callable, Sequence
from typing import Any, Self, TypeVar

import torch
from torch import Tensor

from maclasa.checkpoint.manifest import PartName
from maclasa.checkpoint.store import Checkpoint
from maclasa.decoding.build import build_decoder
from maclasa.decoding.decoder import Decoder
from maclasa.errors import CheckpointError
from maclasa.models.backbones import Adapted
from maclasa.models.classifiers import Classifiers
from maclasa.models.devices import fast_dtype, prepare_attention
from maclasa.models.editor import Editor
from maclasa.models.encoder import Encoder
from maclasa.models.flow import Flow
from maclasa.models.priors import Priors
from maclasa.models.taught import TaughtHead
from maclasa.models.weights import Network, Weights
from maclasa.models.writer import Writer
from maclasa.sampling.steering import Steering
from maclasa.sampling.whitening import Whitening
from maclasa.specs import Aspect

T = TypeVar("T")
_NO_SLIDER = "This checkpoint was trained without a slider, so it has no levels."


class Networks:
    """The writer and the editor are large, and many uses need only one: each loads on first use."""

    def __init__(self, checkpoint: Checkpoint, device: torch.device, fast: bool = True) -> None:
        """Unless `fast`, everything runs in float32."""
        self._checkpoint, self._fast = checkpoint, fast
        self._shape = shape = checkpoint.manifest.architecture
        self._dtype = fast_dtype(device) if fast else torch.float32
        self._loading = threading.Lock()
        self._loaded: dict[PartName, Any] = {}  # Copies share it.
        self.device = device
        prepare_attention(device)
        trained = checkpoint.manifest.aspects
        self.has_slider = shape.slider is not None
        self.classifiers = self._load("classifiers", lambda: Classifiers(shape, trained))
        self.priors = self._load("priors", lambda: Priors(shape))
        self.whitening = Whitening.of(self.priors)
        self.encoder = self._load("encoder", lambda: Encoder(shape.encoder, shape.latent_size))
        self._flow: Flow | None = None
        if slider := shape.slider:
            self._flow = self._load("flow", lambda: Flow.of(slider, shape.latent_size))

    @property
    def aspects(self) -> dict[str, Aspect]:
        return self.classifiers.aspects

    @property
    def labels(self) -> dict[str, list[str]]:
        return {name: list(aspect.labels) for name, aspect in self.aspects.items()}

    @property
    def steering(self) -> Steering:
        return Steering(self.classifiers, self.priors, self.whitening)

    def with_aspect(self, name: str, aspect: Aspect, head: TaughtHead) -> Self:
        """A copy that shares every network, and has one more aspect."""
        extended = copy.copy(self)
        extended.classifiers = self.classifiers.with_taught(name, aspect, head)
        return extended

    @property
    def decoder(self) -> Decoder:
        source, digest = self._shape.writer, self._checkpoint.manifest.parts["writer"].sha256
        dtype = None if self._fast and self.device.type == "cpu" else self._dtype

        def load(dtype: torch.dtype) -> Writer:
            return self._load("writer", lambda: Writer(source, self._shape.latent_size), dtype)

        return self._once("writer", lambda: build_decoder(source, digest, load, self.device, dtype))

    @property
    def editor(self) -> Editor:
        if self._shape.slider is None:
            raise CheckpointError(_NO_SLIDER)
        backbone, size = self._shape.slider.editor, self._shape.latent_size
        return self._once(
            "editor", lambda: self._load("editor", lambda: Editor(backbone, size), self._dtype)
        )

    @property
    def flow(self) -> Flow:
        if self._flow is None:
            raise CheckpointError(_NO_SLIDER)
        return self._flow

    def layout(self, build: Callable[[Weights], T]) -> T:
        return self._once("atlas", lambda: self._checkpoint.read("atlas", build))

    def levels(self, texts: Sequence[str]) -> Tensor:
        """Where each text lies on the sentiment axis."""
        return self.flow.levels(self.encoder.posteriors(texts).mean)

    def _once(self, part: PartName, load: Callable[[], T]) -> T:
        if part not in self._loaded:
            with self._loading, torch.inference_mode(False):
                if part not in self._loaded:
                    self._loaded[part] = load()
        return self._loaded[part]

    def _load(
        self, part: PartName, build: Callable[[], Network], dtype: torch.dtype = torch.float32
    ) -> Network:
        # Building draws initial weights, which must not disturb the caller's random numbers.
        with torch.random.fork_rng(devices=[]), torch.inference_mode(False):
            network = self._checkpoint.restore(part, build())
            if isinstance(network, Adapted):
                network.merge_adapters(dtype)
            return network.requires_grad_(False).to(self.device)
