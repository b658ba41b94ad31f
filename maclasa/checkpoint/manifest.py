"""maclasa.json: what a checkpoint holds."""

import hashlib
import json
from pathlib import Path
from typing import Annotated, Literal, Self

from pydantic import Field, StringConstraints, ValidationError, model_validator

from maclasa import options
from maclasa.errors import CheckpointError, one_line
from maclasa.specs import Architecture, Aspect, Examples, Label, Name, Spec

MANIFEST_NAME = "maclasa.json"
FORMAT_VERSION = 1

PartName = Literal["encoder", "writer", "classifiers", "priors", "flow", "editor", "atlas"]
Digest = Annotated[str, StringConstraints(pattern=r"^[0-9a-f]{64}$")]


def part_names(architecture: Architecture) -> list[PartName]:
    """In the order in which they are trained."""
    names: list[PartName] = ["encoder", "classifiers", "priors", "writer"]
    if architecture.slider:
        names += ["flow", "editor"]
    return [*names, "atlas"] if architecture.atlas_size else names


class Part(Spec):
    sha256: Digest
    encoder: Digest  # sha256 of the encoder whose latents this part was trained on.


class Manifest(Spec):
    format_version: int = FORMAT_VERSION
    architecture: Architecture
    aspects: dict[Name, Aspect] = Field(min_length=1)
    parts: dict[PartName, Part]
    taught: dict[Label, Examples] = Field(default_factory=dict)

    @model_validator(mode="after")
    def _parts_belong_together(self) -> Self:
        if missing := set(part_names(self.architecture)) - self.parts.keys():
            raise ValueError(f"the part {min(missing)} is missing")
        for name, part in self.parts.items():
            if part.encoder != self.parts["encoder"].sha256:
                raise ValueError(f"{self.file_name(name)} was trained against another encoder")
        return self

    @model_validator(mode="after")
    def _taught_aspects_can_be_fitted(self) -> Self:
        for name, examples in self.taught.items():
            options.new_aspect(name, [*self.aspects, *self.taught.keys() - {name}])
            options.examples(examples)
        return self

    @property
    def labels(self) -> dict[str, list[str]]:
        """Of trained and taught aspects alike."""
        trained = {name: list(aspect.labels) for name, aspect in self.aspects.items()}
        return trained | {name: list(examples) for name, examples in self.taught.items()}

    @property
    def digest(self) -> str:
        """Names the whole checkpoint, since the manifest has each part's checksum."""
        return hashlib.sha256(self.model_dump_json().encode()).hexdigest()[:16]

    def file_name(self, part: PartName) -> str:
        """Named after its content, so that a save never writes over a file that is in use."""
        return f"{part}-{self.parts[part].sha256[:8]}.safetensors"

    @property
    def file_names(self) -> list[str]:
        return [self.file_name(part) for part in self.parts]


def read_manifest(path: Path) -> Manifest:
    try:
        fields = json.loads(path.read_bytes())
    except FileNotFoundError as error:
        raise CheckpointError(f"The checkpoint file {path} is missing.") from error
    except (OSError, ValueError) as error:
        raise CheckpointError(f"{path} is cut off or damaged: {one_line(error)}") from error
    version = fields.get("format_version") if isinstance(fields, dict) else None
    if version != FORMAT_VERSION:
        raise CheckpointError(
            f"{path} has format version {version}; this maclasa reads version {FORMAT_VERSION}."
        )
    try:
        return Manifest.model_validate(fields)
    except ValidationError as error:
        raise CheckpointError(f"{path} is not valid: {one_line(error)}") from error
