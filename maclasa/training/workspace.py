"""The folder in which a run keeps each stage's result, so that a rerun skips finished work."""

import hashlib
import io
import json
import logging
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Generic, TypeVar

import torch
from pydantic_core import to_jsonable_python

from maclasa.data.atomic import write_atomically
from maclasa.models.encoder import Posterior
from maclasa.training import cluster
from maclasa.training.examples import Example
from maclasa.training.latents import Encoded

T = TypeVar("T")
log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Result(Generic[T]):
    value: T
    key: str  # Digest of the value itself, so a retrained stage outdates those that read it.


class Workspace:
    def __init__(self, folder: Path, seed: int) -> None:
        self.folder = folder
        self.seed = seed

    def stage(self, name: str, inputs: object, run: Callable[[Path], T]) -> Result[T]:
        """The result of `run`, reused if it was computed before from equal `inputs`.

        `run` gets a path at which to keep its own progress.
        """
        described = json.dumps(to_jsonable_python([self.seed, inputs]), sort_keys=True)
        path = self.folder / f"{name}-{hashlib.sha256(described.encode()).hexdigest()[:12]}.pt"
        if cluster.from_first(path.exists):
            log.info("%s: done earlier", name)
        else:
            log.info("%s: running", name)
            torch.manual_seed(self.seed)
            progress = path.with_suffix(".progress")
            value = run(progress)
            if cluster.is_first():
                save_state(path, value)
                progress.unlink(missing_ok=True)
        saved = cluster.from_first(path.read_bytes)
        return Result(load_state(io.BytesIO(saved)), hashlib.sha256(saved).hexdigest())


def save_state(path: Path, value: object) -> None:
    buffer = io.BytesIO()
    torch.save(value, buffer)
    write_atomically(path, buffer.getvalue())


def load_state(file: Path | io.BytesIO) -> Any:
    with torch.serialization.safe_globals([Example, Encoded, Posterior]):
        return torch.load(file, map_location="cpu", weights_only=True)
