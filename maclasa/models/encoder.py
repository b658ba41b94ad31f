"""The VAE's encoder, q(z | text)."""

from collections.abc import Sequence
from typing import NamedTuple

import torch
from torch import Tensor, nn
from transformers import AutoModel, BatchEncoding

from maclasa.errors import InputError
from maclasa.models.backbones import Adapted, map_by_length, mean_token_state
from maclasa.specs import Backbone


class Posterior(NamedTuple):
    """A diagonal Gaussian for each text; both fields are (texts, latent size)."""

    mean: Tensor
    log_variance: Tensor

    def sample(self) -> Tensor:
        return self.mean + torch.randn_like(self.mean) * (self.log_variance / 2).exp()


class Encoder(Adapted):
    """A sentence embedding model with a Gaussian head."""

    def __init__(self, backbone: Backbone, latent_size: int) -> None:
        super().__init__(AutoModel, backbone)
        self.width: int = self.backbone.config.hidden_size
        self.max_tokens: int = self.backbone.config.max_position_embeddings
        self.head = nn.Linear(self.width, 2 * latent_size)
        # Padding is a setting of the tokenizer. Made now and never changed, it is thread-safe.
        self.tokenize(["."])

    @property
    def batch_size(self) -> int:
        return 512 if self.device.type == "cuda" else 64

    def tokenize(self, texts: list[str]) -> BatchEncoding:
        return self.tokenizer(texts, padding=True, return_tensors="pt", verbose=False)

    def embed(self, texts: list[str]) -> Tensor:
        """The backbone's mean token state, standardised."""
        batch = self.tokenize(texts)
        length = batch["input_ids"].shape[1]
        if length > self.max_tokens:
            raise InputError(
                f"A text has {length} tokens; the encoder's limit is {self.max_tokens}."
            )
        embeddings = mean_token_state(self.backbone, batch.to(self.device))
        return nn.functional.layer_norm(embeddings, [self.width])

    def forward(self, texts: list[str]) -> Posterior:
        mean, log_variance = self.head(self.embed(texts)).float().chunk(2, dim=-1)
        return Posterior(mean, log_variance - 2)  # Start narrow: noise would drown early learning.

    @torch.no_grad()
    def posteriors(self, texts: Sequence[str]) -> Posterior:
        """`forward` for any number of texts, without gradients."""
        rows = map_by_length(lambda batch: torch.cat(self(batch), dim=-1), texts, self.batch_size)
        return Posterior(*torch.stack(rows).chunk(2, dim=-1))
