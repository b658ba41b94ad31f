"""A checkpoint's networks, built and ready for inference."""

import threading
from collections.abc import Callable, Sequence

import torch
from torch import Tensor

from maclasa.checkpoint.manifest import PartName
from maclasa.checkpoint.store import Checkpoint
from maclasa.errors import CheckpointError
from maclasa.models.backbones import Adapted
from maclasa.models.classifiers import Classifiers
from maclasa.models.decoding import Decoder
from maclasa.models.devices import fast_dtype
from maclasa.models.editor import Editor
from maclasa.models.encoder import Encoder
from maclasa.models.flow import Flow
from maclasa.models.priors import Priors
from maclasa.models.weights import Network
from maclasa.models.writer import Writer
from maclasa.sampling.whitening import Whitening

_NO_SLIDER = "This checkpoint was trained without a slider, so it has no levels."


class Networks:
    """The writer and the editor are large, and many uses need only one: each loads on first use."""

    def __init__(self, checkpoint: Checkpoint, device: torch.device) -> None:
        self._checkpoint = checkpoint
        self._shape = shape = checkpoint.manifest.architecture
        self._loading = threading.Lock()
        self._decoder: Decoder | None = None
        self._editor: Editor | None = None
        self.device = device
        self.aspects = checkpoint.manifest.aspects
        self.has_slider = shape.slider is not None
        self.classifiers = self._load("classifiers", lambda: Classifiers(shape, self.aspects))
        self.priors = self._load("priors", lambda: Priors(shape))
        self.whitening = Whitening.of(self.priors)
        self.encoder = self._load("encoder", lambda: Encoder(shape.encoder, shape.latent_size))
        self._flow: Flow | None = None
        if slider := shape.slider:
            self._flow = self._load("flow", lambda: Flow(slider, shape.latent_size))

    @property
    def decoder(self) -> Decoder:
        shape = self._shape
        with self._loading:
            if self._decoder is None:
                writer = self._load("writer", lambda: Writer(shape.writer, shape.latent_size))
                self._decoder = Decoder(writer)
        return self._decoder

    @property
    def editor(self) -> Editor:
        if self._shape.slider is None:
            raise CheckpointError(_NO_SLIDER)
        backbone, size = self._shape.slider.editor, self._shape.latent_size
        with self._loading:
            if self._editor is None:
                self._editor = self._load("editor", lambda: Editor(backbone, size))
        return self._editor

    @property
    def flow(self) -> Flow:
        if self._flow is None:
            raise CheckpointError(_NO_SLIDER)
        return self._flow

    def levels(self, texts: Sequence[str]) -> Tensor:
        """Where each text lies on the sentiment axis."""
        return self.flow.levels(self.encoder.posteriors(texts).mean)

    def _load(self, part: PartName, build: Callable[[], Network]) -> Network:
        # Building draws initial weights, which must not disturb the caller's random numbers.
        with torch.random.fork_rng(devices=[]), torch.inference_mode(False):
            network = self._checkpoint.restore(part, build())
            if isinstance(network, Adapted):
                network.merge_adapters(
                    torch.float32 if part == "encoder" else fast_dtype(self.device)
                )
            return network.requires_grad_(False).to(self.device)
