"""The slider's decoder, p(rewrite | sentence, z): it copies a sentence, with edits that suit z."""

from collections.abc import Sequence
from typing import NamedTuple

import torch
from torch import Tensor, nn
from transformers import AutoModel, Cache

from maclasa.models.backbones import Adapted
from maclasa.models.latent_bias import accept_latent_biases
from maclasa.models.shared_reading import share_reading
from maclasa.specs import Backbone

_HIDDEN_WIDTH = 64
# These let the critic's head share a learning rate with the adapters.
_FLAW_GAIN = 0.5
_GRADE_GAIN = 0.1


class Source(NamedTuple):
    """A sentence to edit, and the character ranges that should stay."""

    text: str
    locked: Sequence[tuple[int, int]] = ()


class Reading(NamedTuple):
    """Sources as the backbone's encoder saw them."""

    states: Tensor  # (1, places, width): all sources, one after the other.
    mask: Tensor  # (rows, 1, 1, places): -inf but at the row's own source.
    tokens: Tensor  # (sources, longest).

    def select(self, rows: Tensor) -> "Reading":
        return self._replace(mask=self.mask[rows])


class Critique(NamedTuple):
    flaws: Tensor  # The log-odds that a rewrite is ungrammatical or illogical.
    grades: Tensor  # Its sentiment, from -1 to 1.


class Editor(Adapted):
    """A BART whose decoder alone sees the latent, so one reading serves every level.

    Given a learned bias in place of a latent's, the same decoder is the critic of rewrites.
    """

    edit_tokens: Tensor  # Marks the tokens that training saw inside an edit.

    def __init__(self, backbone: Backbone, latent_size: int) -> None:
        super().__init__(AutoModel, backbone)
        config = self.backbone.config
        self.end_token: int = config.eos_token_id
        self.opening: list[int] = [config.decoder_start_token_id, config.bos_token_id]
        last = nn.Linear(_HIDDEN_WIDTH, config.decoder_layers * config.d_model)
        nn.init.zeros_(last.weight)
        nn.init.zeros_(last.bias)
        self.to_biases = nn.Sequential(nn.Linear(latent_size, _HIDDEN_WIDTH), nn.SiLU(), last)
        self.lock_embedding = nn.Parameter(torch.zeros(config.d_model))
        self.critic_biases = nn.Parameter(torch.zeros(config.decoder_layers, config.d_model))
        self.critic_head = nn.Linear(2 * config.d_model, 2)
        nn.init.zeros_(self.critic_head.weight)
        self.register_buffer("edit_tokens", torch.zeros(config.vocab_size, dtype=torch.bool))
        accept_latent_biases(self.backbone.decoder)
        for layer in self.backbone.decoder.layers:
            share_reading(layer.encoder_attn)

    def read(self, sources: Sequence[Source]) -> Reading:
        batch = self.tokenizer(
            [source.text for source in sources],
            add_special_tokens=False,
            return_offsets_mapping=True,
        )
        rows, locks = [], []
        for source, ids, spans in zip(
            sources, batch["input_ids"], batch["offset_mapping"], strict=True
        ):
            rows.append([self.opening[-1], *ids, self.end_token])
            locks.append([0, *(any(a < end <= b for a, b in source.locked) for _, end in spans)])
            locks[-1].append(0)
        tokens = self._pad(rows, -1)
        mask, tokens = tokens >= 0, tokens.where(tokens >= 0, self.end_token)
        embedded = self.backbone.encoder.embed_tokens(tokens)
        embedded = embedded + (self._pad(locks, 0)[..., None] * self.lock_embedding).to(embedded)
        states = self.backbone.encoder(inputs_embeds=embedded, attention_mask=mask)
        packed = states.last_hidden_state[mask]
        foreign = mask.nonzero()[:, 0] != torch.arange(len(sources), device=self.device)[:, None]
        hidden = packed.new_zeros(foreign.shape).masked_fill(foreign, -torch.inf)
        return Reading(packed[None], hidden[:, None, None], tokens)

    def vocabulary(self, tokens: Tensor) -> Tensor:
        """The sorted ids of the edit tokens and `tokens`: a tenth of the whole, so much faster."""
        return self.edit_tokens.index_fill(0, tokens.flatten(), True).nonzero()[:, 0]

    def output_weights(self, vocabulary: Tensor) -> Tensor:
        return self.backbone.get_input_embeddings().weight[vocabulary]

    def biases(self, latents: Tensor) -> Tensor:
        """(rows, layers, width)."""
        biases = self.to_biases(latents).unflatten(1, (self.backbone.config.decoder_layers, -1))
        return biases.to(self.backbone.dtype)

    def states(
        self, tokens: Tensor, reading: Reading, biases: Tensor, cache: Cache | None = None
    ) -> Tensor:
        return self.backbone.decoder(
            tokens,
            encoder_hidden_states=reading.states,
            encoder_attention_mask=reading.mask,
            cache=cache,
            use_cache=cache is not None,
            latent_biases=biases,
        ).last_hidden_state

    def forward(self, reading: Reading, rewrites: Sequence[str], latents: Tensor) -> Tensor:
        """-log p(rewrite | source, z) for each row."""
        padded, given = self._framed(rewrites), len(self.opening)
        targets = padded[:, given:]
        scored = targets >= 0
        states = self.states(padded[:, :-1].clamp(min=0), reading, self.biases(latents))
        vocabulary = self.vocabulary(torch.cat([targets[scored], reading.tokens.flatten()]))
        logits = states[:, given - 1 :][scored] @ self.output_weights(vocabulary).T
        losses = nn.functional.cross_entropy(
            logits.float(), torch.searchsorted(vocabulary, targets[scored]), reduction="none"
        )
        return losses.new_zeros(len(padded)).index_add(0, scored.nonzero()[:, 0], losses)

    def criticise(self, reading: Reading, rewrites: Sequence[str]) -> Critique:
        padded = self._framed(rewrites)
        biases = self.critic_biases.to(self.backbone.dtype).expand(len(padded), -1, -1)
        states = self.states(padded.clamp(min=0), reading, biases).float()
        present = (padded >= 0)[..., None]
        lengths = present.sum(1)
        last = states.take_along_dim(lengths[:, None] - 1, dim=1)[:, 0]
        with torch.autocast(self.device.type, enabled=False):
            scores = self.critic_head(torch.cat([last, (states * present).sum(1) / lengths], dim=1))
        return Critique(scores[:, 0] * _FLAW_GAIN, scores[:, 1] * _GRADE_GAIN)

    def _framed(self, rewrites: Sequence[str]) -> Tensor:
        """The decoder's tokens, from the opening to the end token, padded with -1."""
        rows = [[*self.opening, *ids, self.end_token] for ids in self.token_ids(rewrites)]
        return self._pad(rows, -1)

    def _pad(self, rows: Sequence[Sequence[int]], value: int) -> Tensor:
        tensors = [torch.tensor(row) for row in rows]
        return nn.utils.rnn.pad_sequence(tensors, True, value).to(self.device)
