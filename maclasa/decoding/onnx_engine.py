"""The CPU's engine: the exported 8-bit graph under ONNX Runtime, cached on disk."""

import hashlib
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from importlib.metadata import version
from pathlib import Path

import huggingface_hub
import numpy as np
import onnxruntime
import torch
from filelock import FileLock
from threadpoolctl import ThreadpoolController
from torch import Tensor

from maclasa.decoding.export import export_step
from maclasa.decoding.step import Run, Step
from maclasa.errors import CheckpointError, one_line

_GRAPH = "step.onnx"
_SOURCES = (
    "decoding/export",
    "decoding/rules",
    "decoding/step",
    "models/latent_bias",
    "models/writer",
)


class OnnxEngine:
    def __init__(self, identity: str, build: Callable[[], Step]) -> None:
        """`identity` names the writer's weights. `build` is called only if they are not cached."""
        settings = onnxruntime.SessionOptions()
        settings.intra_op_num_threads = torch.get_num_threads()
        settings.add_session_config_entry("session.force_spinning_stop", "1")  # Torch runs next.
        settings.enable_mem_pattern = False  # It would keep a plan for each of thousands of shapes.
        settings.log_severity_level = 3
        self._pools = ThreadpoolController().select(user_api="openmp")
        path = _exported(identity, build) / _GRAPH
        try:
            self._session = onnxruntime.InferenceSession(path, settings, ["CPUExecutionProvider"])
        except Exception as error:  # Its errors share no narrower base.
            raise CheckpointError(
                f"The cached writer is damaged; delete {path.parent}. {one_line(error)}"
            ) from error

    @contextmanager
    def start(self, latents: Tensor, length: int) -> Iterator[Run]:
        # Woken by the small sums between steps, torch's other threads would spin on the same cores.
        with self._pools.limit(limits=1):
            yield _OnnxRun(self._session, latents)


class _OnnxRun:
    def __init__(self, session: onnxruntime.InferenceSession, latents: Tensor) -> None:
        inputs = session.get_inputs()
        _, heads, _, size = inputs[-1].shape
        self._session, self._names = session, [each.name for each in inputs]
        self._latents = latents.contiguous().numpy()
        self._cache = [np.zeros((len(latents), heads, 0, size), np.float32) for _ in inputs[3:]]

    def advance(self, tokens: Tensor) -> tuple[Tensor, Tensor]:
        positions = self._cache[0].shape[2] + np.arange(tokens.shape[1], dtype=np.int64)
        values = [tokens.contiguous().numpy(), positions, self._latents, *self._cache]
        scores, shortlist, *self._cache = self._session.run(
            None, dict(zip(self._names, values, strict=True))
        )
        return torch.from_numpy(scores), torch.from_numpy(shortlist)

    def keep(self, rows: Tensor) -> None:
        kept = rows.numpy()
        self._latents, self._cache = self._latents[kept], [part[kept] for part in self._cache]


def _exported(identity: str, build: Callable[[], Step]) -> Path:
    """The graph's folder, named after all that the graph is derived from."""
    package = Path(__file__).parents[1]
    sources = [(package / f"{name}.py").read_bytes() for name in _SOURCES]
    origin = repr([identity, sources, version("torch"), version("transformers")])
    try:
        cache = huggingface_hub.cached_assets_path("maclasa", subfolder="writers")
        folder = cache / hashlib.sha256(origin.encode()).hexdigest()[:16]
        with FileLock(cache / "lock"):
            if not folder.exists():
                with tempfile.TemporaryDirectory(dir=cache) as scratch:
                    (partial := Path(scratch) / "writer").mkdir()
                    export_step(build(), partial / _GRAPH)
                    partial.rename(folder)
    except OSError as error:
        raise CheckpointError(
            f"Cannot cache the 8-bit writer: {one_line(error)}. Set HF_ASSETS_CACHE to a folder "
            "with room."
        ) from error
    return folder
