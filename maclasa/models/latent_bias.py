"""How a latent reaches a decoder: as a bias on the residual stream before each layer.

The biases travel as the keyword argument `latent_biases`, shaped (rows, layers, width), so
concurrent calls share no state.
"""

from functools import partial
from typing import Any

from torch import nn


def accept_latent_biases(decoder: nn.Module) -> None:
    layers = next(module for module in decoder.modules() if isinstance(module, nn.ModuleList))
    for depth, layer in enumerate(layers):
        layer.register_forward_pre_hook(partial(_add_bias, depth), with_kwargs=True)


def _add_bias(
    depth: int, _layer: nn.Module, args: tuple[Any, ...], kwargs: dict[str, Any]
) -> tuple[tuple[Any, ...], dict[str, Any]]:
    biases = kwargs.pop("latent_biases", None)
    if biases is not None:
        args = (args[0] + biases[:, depth, None], *args[1:])
    return args, kwargs
