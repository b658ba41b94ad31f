"""A checkpoint's networks, built and ready for inference."""

import torch

from maclasa.checkpoint.store import Checkpoint
from maclasa.models.classifiers import Classifiers
from maclasa.models.decoding import Decoder
from maclasa.models.devices import fast_dtype
from maclasa.models.encoder import Encoder
from maclasa.models.priors import Priors
from maclasa.models.writer import Writer


class Networks:
    def __init__(self, checkpoint: Checkpoint, device: torch.device) -> None:
        shape = checkpoint.manifest.architecture
        self.device = device
        self.aspects = checkpoint.manifest.aspects
        # Building draws initial weights, which must not disturb the caller's random numbers.
        with torch.random.fork_rng(devices=[]), torch.inference_mode(False):
            self.classifiers = checkpoint.restore("classifiers", Classifiers(shape, self.aspects))
            self.priors = checkpoint.restore("priors", Priors(shape))
            self.encoder = checkpoint.restore("encoder", Encoder(shape.encoder, shape.latent_size))
            self.writer = checkpoint.restore("writer", Writer(shape.writer, shape.latent_size))
            self.encoder.merge_adapters(torch.float32)
            self.writer.merge_adapters(fast_dtype(device))
            for network in (self.classifiers, self.priors, self.encoder, self.writer):
                network.requires_grad_(False).to(device)
        self.decoder = Decoder(self.writer)
