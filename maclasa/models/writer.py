"""The VAE's decoder, p(text | z): a causal language model that the latent biases."""

from collections.abc import Sequence

import torch
from torch import Tensor, nn
from transformers import AutoModelForCausalLM, PreTrainedTokenizerBase

from maclasa.models.backbones import Adapted, token_ids
from maclasa.models.latent_bias import accept_latent_biases
from maclasa.specs import Backbone

_BIAS_GAIN = 0.05  # Lets the latent's projection share a learning rate with the adapters.


def opening_tokens(tokenizer: PreTrainedTokenizerBase) -> list[int]:
    """What precedes every text.

    A language model's first position holds huge values that cancel only at full precision. The
    line break keeps that position from predicting a word.
    """
    return [tokenizer.eos_token_id, *token_ids(tokenizer, ["\n"])[0]]


class Writer(Adapted):
    """Adds a linear function of z to the residual stream before each layer."""

    stream_sizes: Tensor

    def __init__(self, backbone: Backbone, latent_size: int) -> None:
        super().__init__(AutoModelForCausalLM, backbone)
        config = self.backbone.config
        self.end_token: int = self.tokenizer.eos_token_id
        self.opening = opening_tokens(self.tokenizer)
        self.to_biases = nn.Linear(latent_size, config.num_hidden_layers * config.hidden_size)
        nn.init.zeros_(self.to_biases.weight)
        nn.init.zeros_(self.to_biases.bias)
        self.register_buffer("stream_sizes", torch.ones(config.num_hidden_layers))
        accept_latent_biases(self.backbone)

    @torch.no_grad()
    def calibrate(self, text: str) -> None:
        """Scale each layer's bias to its residual stream, which grows a hundredfold with depth."""
        tokens = torch.tensor([[*self.opening, *self.token_ids([text])[0]]], device=self.device)
        streams = self.backbone.base_model(tokens, output_hidden_states=True).hidden_states[:-1]
        self.stream_sizes = torch.stack([stream.float().std(-1).median() for stream in streams])

    def biases(self, latents: Tensor) -> Tensor:
        """(texts, layers, width)."""
        biases = self.to_biases(latents).unflatten(1, (len(self.stream_sizes), -1))
        return (biases * _BIAS_GAIN * self.stream_sizes[:, None]).to(self.backbone.dtype)

    def forward(self, texts: Sequence[str], latents: Tensor, prompts: Sequence[str]) -> Tensor:
        """-log p(text | z, prompt) for each text; a text starts with its prompt, if it has one."""
        rows = [
            torch.tensor([*self.opening, *ids, self.end_token]) for ids in self.token_ids(texts)
        ]
        padded = nn.utils.rnn.pad_sequence(rows, batch_first=True, padding_value=-1)
        inputs, targets = padded[:, :-1].clamp(min=0).to(self.device), padded[:, 1:].to(self.device)
        unscored = [len(self.opening) - 1 + len(ids) for ids in self.token_ids(prompts)]
        given = torch.tensor(unscored, device=self.device)
        scored = (targets >= 0) & (
            torch.arange(targets.shape[1], device=self.device) >= given[:, None]
        )
        # Padding comes last, so causal attention needs no mask.
        states = self.backbone.base_model(
            inputs, use_cache=False, latent_biases=self.biases(latents)
        )
        logits = self.backbone.get_output_embeddings()(states.last_hidden_state[scored])
        losses = nn.functional.cross_entropy(logits.float(), targets[scored], reduction="none")
        return losses.new_zeros(len(rows)).index_add(0, scored.nonzero()[:, 0], losses)
