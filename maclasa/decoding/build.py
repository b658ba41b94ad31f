"""Choosing a writer's engine."""

from collections.abc import Callable

import torch

from maclasa.decoding.decoder import Decoder
from maclasa.decoding.rules import TokenRules
from maclasa.decoding.step import Engine, Step
from maclasa.decoding.torch_engine import GraphEngine, TorchEngine
from maclasa.models.backbones import load_tokenizer
from maclasa.models.writer import Writer
from maclasa.specs import Pretrained


def build_decoder(
    source: Pretrained,
    digest: str,
    load: Callable[[torch.dtype], Writer],
    device: torch.device,
    dtype: torch.dtype | None,
) -> Decoder:
    """`load` gives the merged writer, whose weights have `digest`. No `dtype` means 8 bits."""
    tokenizer = load_tokenizer(source)
    rules = TokenRules(tokenizer, device)

    def step() -> Step:
        return Step(load(dtype or torch.float32), rules.vocabulary)

    engine: Engine
    if dtype is None:
        from maclasa.decoding.onnx_engine import OnnxEngine  # A GPU never needs ONNX Runtime.

        engine = OnnxEngine(f"{source!r} {digest}", step)
    else:
        engine = GraphEngine(step()) if device.type == "cuda" else TorchEngine(step())
    return Decoder(tokenizer, rules, engine)
