"""Reading and writing a checkpoint folder."""

import hashlib
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Self, TypeVar

import safetensors.torch

from maclasa.checkpoint.manifest import MANIFEST_NAME, Manifest, Part, PartName, read_manifest
from maclasa.data.atomic import write_atomically
from maclasa.errors import CheckpointError, one_line
from maclasa.models.weights import Network, Weights, import_weights
from maclasa.specs import Architecture, Aspect, Examples

T = TypeVar("T")
Parts = dict[PartName, Weights]


@dataclass(frozen=True)
class Checkpoint:
    manifest: Manifest
    files: Mapping[PartName, bytes]  # Each part as a safetensors file.

    @classmethod
    def of(cls, architecture: Architecture, aspects: Mapping[str, Aspect], parts: Parts) -> Self:
        files = {name: safetensors.torch.save(weights) for name, weights in parts.items()}
        digests = {name: hashlib.sha256(content).hexdigest() for name, content in files.items()}
        listed = {name: Part(sha256=d, encoder=digests["encoder"]) for name, d in digests.items()}
        return cls(Manifest(architecture=architecture, aspects=dict(aspects), parts=listed), files)

    def with_taught(self, taught: Mapping[str, Examples]) -> Self:
        return replace(self, manifest=self.manifest.model_copy(update={"taught": dict(taught)}))

    @property
    def named_files(self) -> dict[str, bytes]:
        """The folder's contents, with the manifest last."""
        parts = {self.manifest.file_name(name): content for name, content in self.files.items()}
        return parts | {MANIFEST_NAME: f"{self.manifest.model_dump_json(indent=2)}\n".encode()}

    def weights(self, part: PartName) -> Weights:
        return safetensors.torch.load(self.files[part])

    def restore(self, part: PartName, network: Network) -> Network:
        """Fill `network` with a part's weights, all of them and no others."""
        return self.read(part, partial(import_weights, network))

    def read(self, part: PartName, build: Callable[[Weights], T]) -> T:
        try:
            return build(self.weights(part))
        except (KeyError, ValueError, safetensors.SafetensorError) as error:
            raise CheckpointError(
                f"{self.manifest.file_name(part)} does not fit {MANIFEST_NAME}: {one_line(error)}."
            ) from error


def read_checkpoint(folder: Path) -> Checkpoint:
    manifest = read_manifest(folder / MANIFEST_NAME)
    files: dict[PartName, bytes] = {}
    for name, part in manifest.parts.items():
        path = folder / manifest.file_name(name)
        try:
            files[name] = path.read_bytes()
        except FileNotFoundError as error:
            raise CheckpointError(f"The checkpoint file {path} is missing.") from error
        except OSError as error:
            raise CheckpointError(f"Cannot read {path}: {one_line(error)}") from error
        if hashlib.sha256(files[name]).hexdigest() != part.sha256:
            raise CheckpointError(
                f"{path} is cut off, damaged or from another checkpoint: "
                f"its checksum is not the one in {MANIFEST_NAME}."
            )
    return Checkpoint(manifest, files)


def write_checkpoint(checkpoint: Checkpoint, folder: Path) -> None:
    """Save into `folder`, which holds the old checkpoint or the new one whole at every moment.

    Replacing the manifest is the switch. Only files that the old manifest named are removed.
    """
    manifest = checkpoint.manifest
    try:
        previous = read_manifest(folder / MANIFEST_NAME).file_names
    except CheckpointError:
        previous = []
    try:
        for name, content in checkpoint.named_files.items():
            write_atomically(folder / name, content)
        for stale in set(previous) - set(manifest.file_names):
            (folder / stale).unlink(missing_ok=True)
    except OSError as error:
        raise CheckpointError(f"Cannot save to {folder}: {one_line(error)}") from error
