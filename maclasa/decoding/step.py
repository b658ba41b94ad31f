"""One step of the writer, as the one module that every engine runs or exports."""

from collections.abc import Callable
from contextlib import AbstractContextManager
from typing import Any, Protocol

import torch
from torch import Tensor, nn
from transformers import AttentionInterface
from transformers.models.llama.modeling_llama import LlamaRMSNorm

from maclasa.models.writer import Writer

SHORTLIST = 64
_ATTENTION = "maclasa"

# (layer, query, key, value, scale) -> what the queries read from all keys so far.
# The arguments are (rows, heads, tokens, size); the result is (rows, tokens, heads, size).
Attend = Callable[[int, Tensor, Tensor, Tensor, float], Tensor]


class Run(Protocol):
    """A batch in the middle of being written."""

    def advance(self, tokens: Tensor) -> tuple[Tensor, Tensor]:
        """Read (rows, n) more tokens; return `Step`'s shortlist for the next."""

    def keep(self, rows: Tensor) -> None:
        """Drop the other rows. Only asked on a CPU."""


class Engine(Protocol):
    def start(self, latents: Tensor, length: int) -> AbstractContextManager[Run]:
        """A run of at most `length` tokens for each latent."""


class Step(nn.Module):
    """Takes over a writer whose adapters are merged. The engine supplies the attention cache."""

    def __init__(self, writer: Writer, vocabulary: Tensor) -> None:
        super().__init__()
        config = writer.backbone.config
        self.layers: int = config.num_hidden_layers
        self.heads: int = getattr(config, "num_key_value_heads", config.num_attention_heads)
        self.head_size: int = (
            getattr(config, "head_dim", None) or config.hidden_size // config.num_attention_heads
        )
        self.latent_size: int = writer.to_biases.in_features
        self.writer, self.vocabulary = writer, nn.Buffer(vocabulary)
        self.head = nn.Linear(config.hidden_size, len(vocabulary), bias=False, device="meta")
        self.head.weight = nn.Parameter(
            writer.backbone.get_output_embeddings().weight[vocabulary], requires_grad=False
        )
        writer.backbone.set_attn_implementation(_ATTENTION)
        replace_modules(writer, LlamaRMSNorm, _fused_norm)

    def forward(
        self, tokens: Tensor, positions: Tensor, latents: Tensor, attend: Attend
    ) -> tuple[Tensor, Tensor]:
        """Log-probabilities and ids of the likeliest tokens, then of the vocabulary's last two."""
        states = self.writer.backbone.base_model(
            tokens,
            position_ids=positions[None],
            use_cache=False,
            latent_biases=self.writer.biases(latents),
            attend=attend,
        ).last_hidden_state
        scores = self.head(states[:, -1]).float().log_softmax(-1)
        best, columns = scores[:, :-2].topk(SHORTLIST, sorted=False)
        closing = self.vocabulary[-2:].expand(tokens.shape[0], -1)
        return torch.cat([best, scores[:, -2:]], 1), torch.cat(
            [self.vocabulary[columns], closing], 1
        )


def replace_modules(root: nn.Module, kind: Any, convert: Callable[[Any], nn.Module]) -> None:
    for name in [name for name, module in root.named_modules() if isinstance(module, kind)]:
        root.set_submodule(name, convert(root.get_submodule(name)))


def _fused_norm(norm: LlamaRMSNorm) -> nn.Module:
    """One kernel in place of eight."""
    fused = nn.RMSNorm(len(norm.weight), norm.variance_epsilon)
    fused.weight = norm.weight
    return fused


def _attention(
    module: Any, query: Tensor, key: Tensor, value: Tensor, _mask: None, **settings: Any
) -> tuple[Tensor, None]:
    return settings["attend"](module.layer_idx, query, key, value, settings["scaling"]), None


AttentionInterface.register(_ATTENTION, _attention)
