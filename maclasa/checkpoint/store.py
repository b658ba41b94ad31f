"""Reading and writing a checkpoint folder."""

import hashlib
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

import safetensors.torch

from maclasa.checkpoint.manifest import MANIFEST_NAME, Manifest, PartName, read_manifest
from maclasa.data.atomic import write_atomically
from maclasa.errors import CheckpointError, one_line
from maclasa.models.weights import Network, import_weights


@dataclass(frozen=True)
class Checkpoint:
    manifest: Manifest
    files: Mapping[PartName, bytes]  # Each part as a safetensors file.

    def restore(self, part: PartName, network: Network) -> Network:
        """Fill `network` with a part's weights, all of them and no others."""
        try:
            return import_weights(network, safetensors.torch.load(self.files[part]))
        except (ValueError, safetensors.SafetensorError) as error:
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
        for name, content in checkpoint.files.items():
            write_atomically(folder / manifest.file_name(name), content)
        write_atomically(folder / MANIFEST_NAME, f"{manifest.model_dump_json(indent=2)}\n".encode())
        for stale in set(previous) - set(manifest.file_names):
            (folder / stale).unlink(missing_ok=True)
    except OSError as error:
        raise CheckpointError(f"Cannot save to {folder}: {one_line(error)}") from error
