"""The check of a caller's own latents or features."""

import torch
from numpy.typing import ArrayLike
from torch import Tensor

from maclasa.errors import InputError, one_line

_MAX_COORDINATE = 1e3  # Real latents stay below 10; far larger ones overflow the writer.


def checked_vectors(value: Tensor | ArrayLike, name: str, size: int) -> Tensor:
    try:
        rows = torch.atleast_2d(torch.as_tensor(value, dtype=torch.float32))
    except (TypeError, ValueError, RuntimeError) as error:
        raise InputError(f"{name} must be an array of numbers: {one_line(error)}") from error
    if rows.shape[1:] != (size,):
        raise InputError(f"{name} must have the shape (n, {size}), not {tuple(rows.shape)}.")
    if not (rows.abs() <= _MAX_COORDINATE).all():
        raise InputError(f"{name} must be finite and within ±{_MAX_COORDINATE:g}.")
    return rows
