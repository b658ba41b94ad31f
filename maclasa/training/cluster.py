"""The processes of a run and their precision, through Accelerate. One process is a cluster too.

Every process runs every stage. The first alone reads and writes files of results, and hands them
to the others, so machines need no shared disk.
"""

import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import TypeVar

import torch
from accelerate import PartialState
from accelerate.utils import broadcast_object_list, reduce
from torch import Tensor

from maclasa.errors import InputError
from maclasa.models.devices import fast_dtype, pick_device, prepare_attention

T = TypeVar("T")
_DTYPES = {"no": torch.float32, "bf16": torch.bfloat16}


@contextmanager
def joined(device_name: str | None) -> Iterator[torch.device]:
    """Meet the other processes, if a launcher started any, and give this one's device."""
    device = pick_device(device_name)
    training_dtype(device)
    prepare_attention(device)
    state = PartialState(cpu=device.type == "cpu")
    try:
        yield state.device if state.num_processes > 1 and device.type == "cuda" else device
    finally:
        state.destroy_process_group()


def rank_and_size() -> tuple[int, int]:
    state = PartialState()
    return state.process_index, state.num_processes


def is_first() -> bool:
    return PartialState().is_main_process


def from_first(compute: Callable[[], T]) -> T:
    """What the first process computes, in every process."""
    return broadcast_object_list([compute() if is_first() else None])[0]


def average(tensors: Sequence[Tensor]) -> None:
    """Replace each tensor with its mean over the processes, in one exchange."""
    state = PartialState()
    if state.num_processes > 1:
        flat = reduce(torch.cat([t.flatten().to(state.device) for t in tensors]), "mean")
        for tensor, mean in zip(tensors, flat.split([t.numel() for t in tensors]), strict=True):
            tensor.copy_(mean.view_as(tensor))


def training_dtype(device: torch.device) -> torch.dtype:
    """What `accelerate launch --mixed_precision` asks for, or else the device's fastest."""
    asked = os.environ.get("ACCELERATE_MIXED_PRECISION")
    if asked is not None and asked not in _DTYPES:
        raise InputError(f"Mixed precision must be bf16 or no, not {asked}: it would overflow.")
    return fast_dtype(device) if asked is None else _DTYPES[asked]


def mixed_precision(device: torch.device) -> torch.autocast:
    enabled = training_dtype(device) == torch.bfloat16
    return torch.autocast(device.type, torch.bfloat16, enabled=enabled)
