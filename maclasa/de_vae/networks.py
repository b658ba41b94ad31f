"""The paper's networks, apart from the flow, which the shipped model has too."""

from collections.abc import Sequence

import torch
from torch import Tensor, nn
from transformers import AutoModel

from maclasa.de_vae.recipe import Shape
from maclasa.models.backbones import load_pretrained, map_by_length, token_ids
from maclasa.models.devices import fast_dtype
from maclasa.models.encoder import Posterior, embed_texts
from maclasa.models.flow import Axis, Flow
from maclasa.specs import Pretrained

_MAX_TOKENS = 48


class Bert:
    """The frozen encoder, whose word pieces are also the decoder's."""

    def __init__(self, source: Pretrained, device: torch.device) -> None:
        model, self.tokenizer = load_pretrained(AutoModel, source)
        self.model = model.to(device, fast_dtype(device))

    @torch.no_grad()
    def embed(self, texts: Sequence[str]) -> Tensor:
        rows = map_by_length(lambda batch: embed_texts(self.model, self.tokenizer, batch), texts)
        return torch.stack(rows)

    def token_ids(self, texts: Sequence[str]) -> list[list[int]]:
        return token_ids(self.tokenizer, texts)

    def texts(self, rows: list[list[int]]) -> list[str]:
        return [text.replace(" ' ", "'").strip() for text in self.tokenizer.batch_decode(rows)]


class SentenceVae(nn.Module):
    """q(z | BERT's mean state), and a GRU for p(text | z) (equations 2 and 8).

    The GRU's token 0 opens and ends a text, and token i is `vocabulary[i - 1]`.
    """

    centre: Tensor
    spread: Tensor
    vocabulary: Tensor

    def __init__(self, shape: Shape, bert_width: int, vocabulary: Tensor) -> None:
        super().__init__()
        self.register_buffer("vocabulary", vocabulary)
        self.register_buffer("centre", torch.zeros(bert_width))
        self.register_buffer("spread", torch.ones(bert_width))
        self.head = _two_layers(bert_width, shape.head_width, 2 * shape.latent_size)
        self.tokens = nn.Embedding(len(vocabulary) + 1, shape.token_width)
        nn.init.normal_(self.tokens.weight, std=shape.token_width**-0.5)
        self.to_state = nn.Linear(shape.latent_size, shape.gru_width)
        self.to_input = nn.Linear(shape.latent_size, shape.token_width)
        self.gru = nn.GRU(shape.token_width, shape.gru_width, batch_first=True)
        self.to_token = nn.Linear(shape.gru_width, shape.token_width)

    def posterior(self, embeddings: Tensor) -> Posterior:
        return Posterior.of(self.head((embeddings - self.centre) / self.spread))

    def forward(self, rows: Sequence[list[int]], latents: Tensor, word_dropout: float) -> Tensor:
        """-log p(text | z), summed over a text's tokens and averaged over the texts."""
        padded = nn.utils.rnn.pad_sequence([torch.tensor([*row, -1]) for row in rows], True, -2)
        padded = padded.to(latents.device)
        targets = torch.searchsorted(self.vocabulary, padded).add(1).where(padded >= 0, 0)
        inputs = nn.functional.pad(targets[:, :-1], (1, 0))
        inputs = inputs.where(torch.rand(inputs.shape, device=inputs.device) >= word_dropout, 0)
        states, scored = self._read(inputs, latents, None)[0], padded > -2
        logits = self._logits(states[scored]).float()
        return nn.functional.cross_entropy(logits, targets[scored], reduction="sum") / len(rows)

    def decode(self, latents: Tensor) -> list[list[int]]:
        """The likeliest token at each step, as BERT numbers it."""
        written, state = latents.new_zeros((len(latents), 1), dtype=torch.long), None
        going = torch.ones_like(written, dtype=torch.bool)
        while going.any() and written.shape[1] <= _MAX_TOKENS:
            output, state = self._read(written[:, -1:], latents, state)
            logits = self._logits(output)
            if written.shape[1] == 1:
                logits[..., 0] = -torch.inf
            written = torch.cat([written, logits.argmax(-1) * going], dim=1)
            going = written[:, -1:] > 0
        return [self.vocabulary[row[row > 0] - 1].tolist() for row in written]

    def _read(self, tokens: Tensor, latents: Tensor, state: Tensor | None) -> tuple[Tensor, Tensor]:
        if state is None:
            state = self.to_state(latents).tanh()[None]
        embedded = self.tokens(tokens) * self.tokens.embedding_dim**0.5
        return self.gru((embedded + self.to_input(latents)[:, None]).to(state.dtype), state)

    def _logits(self, states: Tensor) -> Tensor:
        return self.to_token(states) @ self.tokens.weight.T


class TwoNetworks(Axis):
    """DE-VAE-NR: in place of the flow, one network for q(features | z) and one for the way back."""

    def __init__(self, latent_size: int) -> None:
        super().__init__()
        self.there = _two_layers(latent_size, 2 * latent_size, 2 * latent_size)
        self.back = _two_layers(latent_size, 2 * latent_size, 2 * latent_size)

    def features(self, latents: Tensor) -> Tensor:
        return Posterior.of(self.there(latents)).mean

    def inverse(self, features: Tensor) -> Tensor:
        return Posterior.of(self.back(features)).mean


def build_axis(shape: Shape) -> Flow | TwoNetworks:
    if shape.invertible:
        return Flow(shape.latent_size, shape.flow_steps, shape.flow_width)
    return TwoNetworks(shape.latent_size)


def _two_layers(inputs: int, width: int, outputs: int) -> nn.Module:
    return nn.Sequential(nn.Linear(inputs, width), nn.GELU(), nn.Linear(width, outputs))
