"""The engines that run in torch: a plain one, and one that replays CUDA graphs."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property

import torch
from torch import Tensor
from torch.nn.functional import scaled_dot_product_attention

from maclasa.decoding.step import Run, Step

_GRAPHS_KEPT = 6
_LENGTH_UNIT = 80
_FEWEST_ROWS = 16


class TorchEngine:
    def __init__(self, step: Step) -> None:
        self._step = step

    @contextmanager
    def start(self, latents: Tensor, length: int) -> Iterator[Run]:
        yield _TorchRun(self._step, latents, length)


class _TorchRun:
    """Its cache has a fixed size, and nothing in a step waits for the host."""

    def __init__(self, step: Step, latents: Tensor, length: int) -> None:
        self.latents, self.read = latents, latents.new_zeros((), dtype=torch.long)
        self._step = step
        self._places = torch.arange(length, device=latents.device)
        shape = step.layers, 2, len(latents), step.heads, length, step.head_size
        self._cache = latents.new_zeros(shape, dtype=step.head.weight.dtype)

    def advance(self, tokens: Tensor) -> tuple[Tensor, Tensor]:
        positions = self.read + self._places[: tokens.shape[1]]
        self.read += tokens.shape[1]
        hidden = self._places > positions[:, None]
        mask = self._cache.new_zeros(hidden.shape).masked_fill(hidden, -torch.inf)
        masks: dict[int, Tensor] = {}

        def attend(layer: int, query: Tensor, key: Tensor, value: Tensor, scale: float) -> Tensor:
            keys, values = self._cache[layer]
            keys.index_copy_(2, positions, key)
            values.index_copy_(2, positions, value)
            # The query heads that share a key head pose as further tokens of one head.
            sharing = query.shape[1] // key.shape[1]
            if sharing not in masks:
                masks[sharing] = mask.repeat(sharing, 1)
            grouped = query.reshape(*key.shape[:2], -1, key.shape[3])
            read = scaled_dot_product_attention(grouped, keys, values, masks[sharing], scale=scale)
            return read.reshape(query.shape).transpose(1, 2)

        return self._step(tokens, positions, self.latents, attend)

    def keep(self, rows: Tensor) -> None:
        self.latents, self._cache = self.latents[rows], self._cache[:, :, rows]


class GraphEngine:
    """Sizes are rounded up, so that few graphs serve all batches. Runs take turns."""

    def __init__(self, step: Step) -> None:
        self._step = step
        self._runs: dict[tuple[int, int], _GraphRun] = {}
        self._turn = threading.Lock()

    @cached_property
    def _stream(self) -> torch.cuda.Stream:
        """Made on first use, since ZeroGPU has no real device before that."""
        return torch.cuda.Stream()

    @contextmanager
    def start(self, latents: Tensor, length: int) -> Iterator[Run]:
        rows = max(_FEWEST_ROWS, 1 << (len(latents) - 1).bit_length())
        with self._turn, torch.cuda.device(latents.device):
            size = rows, length + -length % _LENGTH_UNIT
            if size not in self._runs:
                # The graphs of a stream share cuBLAS's workspace, so none may outlive another.
                if len(self._runs) == _GRAPHS_KEPT:
                    self._runs.clear()
                self._runs[size] = _GraphRun(self._step, *size, self._stream)
            run = self._runs[size]
            run.restart(latents)
            yield run


class _GraphRun(_TorchRun):
    def __init__(self, step: Step, rows: int, length: int, stream: torch.cuda.Stream) -> None:
        super().__init__(step, torch.zeros(rows, step.latent_size, device="cuda"), length)
        self._tokens = torch.zeros(rows, 1, dtype=torch.long, device="cuda")
        super().advance(self._tokens)  # Libraries set themselves up outside the capture.
        self._graph = torch.cuda.CUDAGraph()
        with torch.cuda.graph(self._graph, stream=stream, capture_error_mode="thread_local"):
            self._scores, self._shortlist = super().advance(self._tokens)

    def restart(self, latents: Tensor) -> None:
        self._used = slice(len(latents))
        self.latents[self._used] = latents
        self.read.zero_()

    def advance(self, tokens: Tensor) -> tuple[Tensor, Tensor]:
        for column in tokens.split(1, dim=1):
            self._tokens[self._used] = column
            self._graph.replay()
        return self._scores[self._used], self._shortlist[self._used]
