"""The trained weights of a network, apart from its frozen backbone."""

import hashlib
from typing import TypeVar

import safetensors.torch
import torch
from torch import Tensor, nn

Weights = dict[str, Tensor]
Network = TypeVar("Network", bound=nn.Module)


def _trained(network: nn.Module) -> Weights:
    state = network.state_dict(keep_vars=True)
    return {
        name: tensor
        for name, tensor in state.items()
        if tensor.requires_grad or not name.startswith("backbone.")
    }


def export_weights(network: nn.Module) -> Weights:
    """A copy on the CPU, in float16 apart from token numbers, as a checkpoint stores it."""
    return {
        name: tensor.detach()
        .to("cpu", torch.long if tensor.dtype == torch.long else torch.float16, copy=True)
        .contiguous()
        for name, tensor in _trained(network).items()
    }


@torch.no_grad()
def import_weights(network: Network, weights: Weights) -> Network:
    """Load `weights`; raise ValueError unless they are exactly the network's trained tensors."""
    targets = _trained(network)
    if missing := targets.keys() - weights.keys():
        raise ValueError(f"the tensor {min(missing)} is missing")
    if extra := weights.keys() - targets.keys():
        raise ValueError(f"the tensor {min(extra)} is unexpected")
    for name, target in targets.items():
        found, expected = tuple(weights[name].shape), tuple(target.shape)
        if found != expected:
            raise ValueError(f"the tensor {name} has the shape {found}, not {expected}")
        target.copy_(weights[name])
    return network


def fingerprint(weights: Weights) -> str:
    """SHA-256 of the weights as a safetensors file."""
    return hashlib.sha256(safetensors.torch.save(weights)).hexdigest()
