"""The VAE's encoder, q(z | text)."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import torch
from torch import Tensor, nn
from transformers import AutoModel, BatchEncoding, PreTrainedTokenizerBase

from maclasa.errors import InputError
from maclasa.models.backbones import Adapted, map_by_length, mean_token_state
from maclasa.specs import Backbone


class Posterior(NamedTuple):
    """A diagonal Gaussian for each text; both fields are (texts, latent size)."""

    mean: Tensor
    log_variance: Tensor

    @classmethod
    def of(cls, outputs: Tensor) -> "Posterior":
        """From a head's outputs. It starts narrow, since noise would drown early learning."""
        mean, log_variance = outputs.float().chunk(2, dim=-1)
        return cls(mean, log_variance - 2)

    def sample(self) -> Tensor:
        return self.mean + torch.randn_like(self.mean) * (self.log_variance / 2).exp()


def embed_texts(model: Any, tokenizer: PreTrainedTokenizerBase, texts: list[str]) -> Tensor:
    """The model's mean token state, standardised."""
    batch = _tokenize(tokenizer, texts)
    length, limit = batch["input_ids"].shape[1], model.config.max_position_embeddings
    if length > limit:
        raise InputError(f"A text has {length} tokens; the encoder's limit is {limit}.")
    embeddings = mean_token_state(model, batch.to(model.device))
    return nn.functional.layer_norm(embeddings, embeddings.shape[1:])


def _tokenize(tokenizer: PreTrainedTokenizerBase, texts: list[str]) -> BatchEncoding:
    return tokenizer(texts, padding=True, return_tensors="pt", verbose=False)


class Encoder(Adapted):
    """A sentence embedding model with a Gaussian head."""

    def __init__(self, backbone: Backbone, latent_size: int) -> None:
        super().__init__(AutoModel, backbone)
        self.width: int = self.backbone.config.hidden_size
        self.head = nn.Linear(self.width, 2 * latent_size)
        # Padding is a setting of the tokenizer. Made now and never changed, it is thread-safe.
        self.tokenize(["."])

    @property
    def batch_size(self) -> int:
        return 512 if self.device.type == "cuda" else 64

    def tokenize(self, texts: list[str]) -> BatchEncoding:
        return _tokenize(self.tokenizer, texts)

    def embed(self, texts: list[str]) -> Tensor:
        return embed_texts(self.backbone, self.tokenizer, texts)

    def forward(self, texts: list[str]) -> Posterior:
        return Posterior.of(self.head(self.embed(texts)))

    @torch.no_grad()
    def posteriors(self, texts: Sequence[str]) -> Posterior:
        """`forward` for any number of texts, without gradients."""
        rows = map_by_length(lambda batch: torch.cat(self(batch), dim=-1), texts, self.batch_size)
        return Posterior(*torch.stack(rows).chunk(2, dim=-1))
