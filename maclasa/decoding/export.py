"""Deriving the CPU's 8-bit ONNX graph from the writer's own definition."""

import logging
import warnings
from pathlib import Path
from unittest.mock import patch

import torch
from torch import Tensor, nn
from transformers.pytorch_utils import Conv1D

from maclasa.decoding.step import Step, replace_modules

_BLOCK = 64  # Weights and activations share a scale in blocks; larger groups damage the text.
_ROTATION = "transformers.models.llama.modeling_llama.apply_rotary_pos_emb"


def export_step(step: Step, path: Path) -> None:
    """Uses `step` up."""
    replace_modules(step, (nn.Linear, Conv1D), _EightBitLinear)
    pasts = [torch.zeros(2, step.heads, 5, step.head_size) for _ in range(2 * step.layers)]
    example = (
        torch.ones(2, 3, dtype=torch.long),
        torch.arange(3),
        torch.zeros(2, step.latent_size),
        pasts,
    )
    free = torch.export.Dim.DYNAMIC
    shapes = {0: free, 1: free}, {0: free}, {0: free}, [{0: free, 2: free}] * len(pasts)
    logging.getLogger("torch.onnx").setLevel(logging.ERROR)
    with warnings.catch_warnings(action="ignore"), torch.no_grad(), patch(_ROTATION, _rotate):
        program = torch.onnx.export(
            _WithCache(step).eval(),
            example,
            dynamic_shapes=shapes,
            opset_version=23,
            optimize=False,  # ONNX Runtime does it in less time.
            verbose=False,
        )
    assert program
    program.save(path, external_data=True)


def _rotate(query: Tensor, key: Tensor, cos: Tensor, sin: Tensor) -> list[Tensor]:
    """Llama's rotary positions as one operator in place of seven."""
    cos, sin = (each.chunk(2, -1)[0].expand(query.shape[0], -1, -1) for each in (cos, sin))
    return [
        torch.onnx.ops.rotary_embedding(
            x.transpose(1, 2).flatten(2), cos, sin, num_heads=x.shape[1]
        )
        .unflatten(2, (x.shape[1], -1))
        .transpose(1, 2)
        for x in (query, key)
    ]


class _WithCache(nn.Module):
    """Takes each layer's keys and values, and returns them with the new tokens' added."""

    def __init__(self, step: Step) -> None:
        super().__init__()
        self.step = step

    def forward(
        self, tokens: Tensor, positions: Tensor, latents: Tensor, pasts: list[Tensor]
    ) -> list[Tensor]:
        last = positions[-1].int()
        lengths, total = last.expand(tokens.shape[0]), last + 1
        presents: list[Tensor] = []

        def attend(layer: int, query: Tensor, key: Tensor, value: Tensor, scale: float) -> Tensor:
            new = [each.transpose(1, 2).flatten(2) for each in (query, key, value)]
            past = pasts[2 * layer : 2 * layer + 2]
            grown = [key.shape[0], key.shape[1], past[0].shape[2] + key.shape[2], key.shape[3]]
            read, *present = torch.onnx.ops.symbolic_multi_out(
                "com.microsoft::GroupQueryAttention",
                [*new, *past, lengths, total],
                {"num_heads": query.shape[1], "kv_num_heads": key.shape[1], "scale": scale},
                dtypes=[torch.float32] * 3,
                shapes=[new[0].shape, grown, grown],
                version=1,
            )
            presents.extend(present)
            return read.unflatten(2, (query.shape[1], -1))

        return [*self.step(tokens, positions, latents, attend), *presents]


class _EightBitLinear(nn.Module):
    """Only exports: it has no implementation in torch."""

    def __init__(self, layer: nn.Linear | Conv1D) -> None:
        super().__init__()
        weight = layer.weight.T if isinstance(layer, Conv1D) else layer.weight
        blocks = nn.functional.pad(weight, (0, -weight.shape[1] % _BLOCK)).unflatten(
            1, (-1, _BLOCK)
        )
        scales = blocks.abs().amax(-1).clamp(min=1e-12) / 127
        self.codes = nn.Buffer((blocks / scales[..., None]).round_().add_(128).byte().contiguous())
        self.scales, self.bias = nn.Buffer(scales.contiguous()), layer.bias
        self.outputs: int = weight.shape[0]
        self.inputs: int = weight.shape[1]

    def forward(self, inputs: Tensor) -> Tensor:
        product = torch.onnx.ops.symbolic(
            "com.microsoft::MatMulNBits",
            [inputs, self.codes, self.scales],
            {"K": self.inputs, "N": self.outputs, "bits": 8, "block_size": _BLOCK}
            | {"accuracy_level": 4},  # Multiply in 8 bits too.
            dtype=torch.float32,
            shape=[*inputs.shape[:-1], self.outputs],
            version=1,
        )
        return product if self.bias is None else product + self.bias
